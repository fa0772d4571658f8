package io.github.rankcache.manual;

import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.LockService;
import java.time.Duration;
import org.springframework.stereotype.Component;

/** The code in docs/locks-and-tasks.md. */
record LocksAndTasksExamples(LockService locks, DelayedTasks tasks, Reports reports, Orders orders) {
    interface Reports {
        void write(long token);
    }

    interface Orders {
        void closeIfUnpaid(String id);
    }

    void lock() {
        locks.tryLock("nightly-report", Duration.ofSeconds(5)).ifPresent(lease -> {
            try (lease) {
                reports.write(lease.token());
            }
        });
    }

    void schedule(String orderId) {
        tasks.schedule("unpaid-orders", orderId, "", Duration.ofMinutes(30));
        tasks.cancel("unpaid-orders", orderId); // paid in time
    }

    @Component
    class CloseUnpaidOrders implements DelayedTaskHandler {
        @Override
        public String queue() {
            return "unpaid-orders";
        }

        @Override
        public void handle(DelayedTask task) {
            orders.closeIfUnpaid(task.id());
        }
    }
}
