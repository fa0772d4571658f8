package io.github.rankcache.internal.job;

import io.github.rankcache.internal.transaction.Loan;

/** What {@code rank-cache-test} changes about a node's jobs. In an application, nothing touches it. */
public final class TestControl {
    volatile boolean alone;
    volatile boolean paused;
    volatile Loan loan = Loan.NONE;

    TestControl() {}

    /**
     * Says that only a test writes, and never during a check. Checks then wait for no late writes, and once the node
     * has started, jobs run only when they are asked to. Delayed tasks go on.
     */
    public void runOnlyOnRequest() {
        alone = true;
    }

    /** Has the work that callers ask for, such as a sync, run in this transaction. */
    public void lend(Loan transaction) {
        loan = transaction;
    }

    public boolean isLent() {
        return !loan.equals(Loan.NONE);
    }
}
