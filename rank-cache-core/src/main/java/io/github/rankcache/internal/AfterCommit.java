package io.github.rankcache.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * Holds calls back until the host's transaction commits, and forgets them when it rolls back, in whole or to a
 * savepoint.
 *
 * <p>Spring never calls {@code afterCommit} on a synchronization that was itself registered from such a callback, so
 * {@code afterCompletion} runs whatever is left.
 */
public final class AfterCommit implements TransactionSynchronization {
    private static final Log log = LogFactory.getLog(AfterCommit.class);
    private static final Object KEY = new Object();

    private final List<Runnable> actions = new ArrayList<>();
    private final Map<Object, Integer> actionsAtSavepoint = new HashMap<>();
    private boolean committed;

    private AfterCommit() {}

    /** Tells whether this thread is in a transaction, so that {@link #run} may hold an action back. */
    public static boolean inTransaction() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    /**
     * Tells whether this thread is in one of the host's {@code afterCommit} callbacks. Spring keeps no flag for that,
     * so this reads the stack, and is for rare paths.
     */
    public static boolean hasCommitted() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("invokeAfterCommit")
                        && frame.getClassName().equals(TransactionSynchronizationUtils.class.getName())));
    }

    /**
     * Runs the action after this thread's transaction commits, where a failure is only logged; at once if there is
     * none.
     */
    public static void run(Runnable action) {
        if (!inTransaction()) {
            action.run();
            return;
        }
        AfterCommit pending = (AfterCommit) TransactionSynchronizationManager.getResource(KEY);
        if (pending == null) {
            pending = new AfterCommit();
            pending.resume();
            TransactionSynchronizationManager.registerSynchronization(pending);
        }
        pending.actions.add(action);
        if (pending.committed) {
            pending.runActions();
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        TransactionSynchronizationManager.unbindResourceIfPossible(KEY);
    }

    @Override
    public void resume() {
        TransactionSynchronizationManager.bindResource(KEY, this);
    }

    @Override
    public void savepoint(Object savepoint) {
        actionsAtSavepoint.put(savepoint, actions.size());
    }

    @Override
    public void savepointRollback(Object savepoint) {
        // A savepoint that we never saw is older than all our actions.
        int keep = Math.min(actionsAtSavepoint.getOrDefault(savepoint, 0), actions.size());
        actions.subList(keep, actions.size()).clear();
    }

    @Override
    public void afterCommit() {
        committed = true;
        runActions();
    }

    @Override
    public void afterCompletion(int status) {
        suspend();
        if (status == STATUS_COMMITTED) {
            runActions();
        }
    }

    private void runActions() {
        List<Runnable> due = List.copyOf(actions);
        actions.clear();
        for (Runnable action : due) {
            try {
                action.run();
            } catch (RuntimeException e) {
                log.error("A call that waited for a commit failed", e);
            }
        }
    }
}
