package io.github.rankcache.internal.transaction;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A test's open transaction, lent to our threads while the test waits for them. They read its rows and write into it,
 * on its connection and in its persistence context, and take what they read as committed.
 */
public final class Loan {
    public static final Loan NONE = new Loan(Map.of());

    private static final ThreadLocal<@Nullable Loan> TAKEN = new ThreadLocal<>();

    private final Map<Object, Object> resources;

    private Loan(Map<Object, Object> resources) {
        this.resources = resources;
    }

    /** Returns a loan of this thread's transaction. */
    public static Loan ofTransaction() {
        return new Loan(Map.copyOf(TransactionSynchronizationManager.getResourceMap()));
    }

    /** Returns the loan under which this thread works. */
    public static Loan taken() {
        return requireNonNullElse(TAKEN.get(), NONE);
    }

    /** Tells whether this thread has borrowed its connection of that pool, which it must not commit or configure. */
    public static boolean covers(DataSource dataSource) {
        Object held = TAKEN.get() == null ? null : HostTransaction.connectionHolder(dataSource);
        return held != null && taken().resources.containsValue(held);
    }

    public <T> T run(Supplier<T> work) {
        TAKEN.set(this);
        resources.forEach(TransactionSynchronizationManager::bindResource);
        try {
            return work.get();
        } finally {
            resources.keySet().forEach(TransactionSynchronizationManager::unbindResource);
            TAKEN.remove();
        }
    }
}
