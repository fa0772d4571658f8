package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestDatabase;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Sixty days in ten minutes. Scopes, members, visitors, locks and tasks keep coming new, so all must be let go. */
@Tag("soak")
class SoakTests extends Drill {

    private static final int DAYS = 60;
    private static final Duration LENGTH = Duration.parse(System.getProperty("rankcache.test.soak", "PT10M"));

    private final MovableClock clock = MovableClock.at("2026-03-01T00:00:00Z");
    private final AtomicInteger tasksRun = new AtomicInteger();

    private record Sample(int day, long heapKb, long threads, long keys, long redisKb) {}

    @Test
    void heapThreadsAndRedisKeysLevelOff() {
        // The comments go to a server, since H2 would keep them on the heap that is being measured.
        open(RedisStack.configured(), TestDatabase.POSTGRESQL);
        blog.set("boards.hot.windows", "7d, 24h, week, all")
                .set("boards.fresh.windows", "7d, 24h, decay-1h")
                .set("boards.fresh.roll-up", "true")
                .set("views.page.once-per", "1m")
                .set("caches.post.local", "true");
        Host[] hosts = {blog.start(clock, new Handler()), blog.start(clock, new Handler())};
        Traffic traffic = trafficThrough(hosts);
        List<Sample> samples = new ArrayList<>();

        long began = System.nanoTime();
        for (int hour = 1; hour <= DAYS * 24; hour++) {
            long due = began + LENGTH.toNanos() / (DAYS * 24) * hour;
            clock.advance(Duration.ofHours(1));
            comeAndGo(hosts[hour % 2], hour);
            eventually().until(() -> System.nanoTime() - due >= 0);
            if (hour % 48 == 0) {
                samples.add(sample(hour / 24));
                System.out.println(samples.get(samples.size() - 1));
            }
        }

        traffic.stopAndCheckTotals();
        System.out.println("Visits: " + traffic.views().values().stream().reduce(0L, Long::sum) + ", failed reads: "
                + traffic.failedReads());
        eventually().untilAsserted(() -> assertThat(tasksRun).hasValue(DAYS * 24));
        assertLevel("heap", samples, Sample::heapKb);
        assertLevel("threads", samples, Sample::threads);
        assertLevel("Redis keys", samples, Sample::keys);
        assertLevel("Redis memory", samples, Sample::redisKb);
    }

    private static void comeAndGo(Host host, int hour) {
        for (int i = 0; i < 20; i++) {
            host.board("fresh").scope("topic-" + hour / 6).add(hour + "-" + i, 1);
            host.views("page").record(i, "visitor-" + hour);
        }
        host.posts().refresh(1 + hour % Blog.POSTS);
        host.bean(DelayedTasks.class).schedule("soak", "task-" + hour, "", Duration.ZERO);
        host.bean(LockService.class)
                .tryLock("lock-" + hour, Duration.ZERO)
                .orElseThrow()
                .close();
    }

    private Sample sample(int day) {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return new Sample(
                day,
                memory.getHeapMemoryUsage().getUsed() / 1024,
                ManagementFactory.getThreadMXBean().getThreadCount(),
                redis.keys(blog.namespace).size(),
                redis.masters().stream()
                                .mapToLong(master -> Long.parseLong(master.info("used_memory")))
                                .sum()
                        / 1024);
    }

    /** Steady growth would put the last third's average two thirds above the middle one's. */
    private static void assertLevel(String what, List<Sample> samples, ToLongFunction<Sample> figure) {
        int third = samples.size() / 3;
        assertThat(average(samples.subList(2 * third, 3 * third), figure))
                .as(what)
                .isLessThan(average(samples.subList(third, 2 * third), figure) * 1.1);
    }

    private static double average(List<Sample> samples, ToLongFunction<Sample> figure) {
        return samples.stream().mapToLong(figure).average().orElseThrow();
    }

    private final class Handler implements DelayedTaskHandler {
        @Override
        public String queue() {
            return "soak";
        }

        @Override
        public void handle(DelayedTask task) {
            tasksRun.incrementAndGet();
        }
    }
}
