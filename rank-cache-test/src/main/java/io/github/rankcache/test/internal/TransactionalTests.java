package io.github.rankcache.test.internal;

import org.springframework.core.Ordered;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;
import org.springframework.test.context.transaction.TestTransaction;

/** Has the tester join a test's transaction from its beginning, whether or not the test calls {@code settle}. */
final class TransactionalTests implements TestExecutionListener, Ordered {
    /** After Spring's listener that begins the transaction. */
    @Override
    public int getOrder() {
        return 4500;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        if (TestTransaction.isActive()) {
            test.getApplicationContext().getBeanProvider(Tester.class).ifAvailable(Tester::joinTransaction);
        }
    }

    /** Runs after the test's {@code AfterTransaction} methods. */
    static final class Ending implements TestExecutionListener, Ordered {
        @Override
        public int getOrder() {
            return 3900;
        }

        @Override
        public void afterTestMethod(TestContext test) {
            if (test.hasApplicationContext()) {
                test.getApplicationContext().getBeanProvider(Tester.class).ifAvailable(Tester::afterTest);
            }
        }
    }
}
