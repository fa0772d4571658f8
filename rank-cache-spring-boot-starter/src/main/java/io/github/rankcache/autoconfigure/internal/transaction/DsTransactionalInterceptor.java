package io.github.rankcache.autoconfigure.internal.transaction;

import static org.springframework.core.annotation.AnnotatedElementUtils.findMergedAnnotation;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_COMMITTED;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_ROLLED_BACK;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_UNKNOWN;

import com.baomidou.dynamic.datasource.annotation.DSTransactional;
import com.baomidou.dynamic.datasource.tx.DsPropagation;
import com.baomidou.dynamic.datasource.tx.TransactionContext;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * Runs around each {@code @DSTransactional} method, outside its transaction, and tells our callbacks how that ended.
 *
 * <p>The library has callbacks of its own, but keeps one set of them for each thread. They get the outer transaction's
 * result inside {@code REQUIRES_NEW} and {@code NESTED}, and after one failed commit the thread never runs any again.
 */
final class DsTransactionalInterceptor implements MethodInterceptor {

    /** The callbacks of the innermost {@code @DSTransactional} method that this thread is in. */
    private static final ThreadLocal<@Nullable List<Callback>> CURRENT = new ThreadLocal<>();

    /** Its status is "committed" until the transaction, or the nested one that registered it, ends otherwise. */
    private record Callback(String transaction, TransactionSynchronization synchronization, int status) {
        Callback endedBy(Throwable failure) {
            return new Callback(
                    transaction,
                    synchronization,
                    failure instanceof SQLException ? STATUS_UNKNOWN : STATUS_ROLLED_BACK);
        }

        void complete() {
            synchronization.afterCompletion(status);
        }
    }

    static void register(TransactionSynchronization synchronization) {
        Callback callback = new Callback(TransactionContext.getXID(), synchronization, STATUS_COMMITTED);
        List<Callback> callbacks = CURRENT.get();
        if (callbacks == null) {
            // The transaction was begun without the annotation, so we will not see it end.
            callback.complete();
        } else {
            callbacks.add(callback);
        }
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        String callersTransaction = TransactionContext.getXID();
        List<Callback> callers = CURRENT.get();
        List<Callback> own = new ArrayList<>();
        CURRENT.set(own);
        try {
            return invocation.proceed();
        } catch (Throwable failure) {
            DSTransactional rules = rulesOf(invocation);
            if (rollsBack(rules, failure)) {
                boolean nested = rules != null && rules.propagation() == DsPropagation.NESTED;
                // A method that merely joined its caller's transaction leaves the decision to the caller.
                own.replaceAll(callback -> nested || !callback.transaction().equals(callersTransaction)
                        ? callback.endedBy(failure)
                        : callback);
            }
            throw failure;
        } finally {
            if (callers == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(callers);
            }
            for (Callback callback : own) {
                if (callers != null && callback.transaction().equals(callersTransaction)) {
                    callers.add(callback);
                } else {
                    callback.complete();
                }
            }
        }
    }

    /** A commit that fails throws a SQLException. A rule for Exception, the default, is taken to cover errors too. */
    private static boolean rollsBack(@Nullable DSTransactional rules, Throwable failure) {
        return rules == null
                || failure instanceof SQLException
                || (!covers(rules.noRollbackFor(), failure) && covers(rules.rollbackFor(), failure));
    }

    private static boolean covers(Class<?>[] types, Throwable failure) {
        return Stream.of(types).anyMatch(type -> type == Exception.class || type.isInstance(failure));
    }

    private static @Nullable DSTransactional rulesOf(MethodInvocation invocation) {
        Class<?> type = AopUtils.getTargetClass(Objects.requireNonNull(invocation.getThis()));
        DSTransactional onMethod = findMergedAnnotation(
                AopUtils.getMostSpecificMethod(invocation.getMethod(), type), DSTransactional.class);
        return onMethod != null ? onMethod : findMergedAnnotation(type, DSTransactional.class);
    }
}
