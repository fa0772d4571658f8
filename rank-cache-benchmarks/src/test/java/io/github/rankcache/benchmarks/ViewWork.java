package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.redisson.api.RAtomicLong;
import org.redisson.api.RBatch;
import org.redisson.api.RedissonClient;
import org.springframework.data.redis.core.ValueOperations;

/** Counting views. Ours syncs to a table in H2 as it goes, which is where its total is checked. */
final class ViewWork {
    static final int PIPELINE = 1000;

    private static final String[] KEYS = Work.keys("views:");
    private static final Duration ONCE_PER = Duration.ofMinutes(30);
    private static final AtomicLong VISITORS = new AtomicLong();

    private static boolean syncIsWarm;

    private ViewWork() {}

    static Stream<Work> all() {
        return Stream.of(
                        Stream.of(Work.buffered("record", "`record`", bench -> ours(bench, Views::record))),
                        Work.waiting("record-count", "`record`, then `count`", ViewWork::recordThenCount)
                                .alsoAt(2),
                        // New visitors cannot be merged, so more of them in a round would only fill the buffer.
                        Work.buffered(
                                        "record-visitor",
                                        "`record` with a new visitor and `once-per`",
                                        ViewWork::newVisitors)
                                .atMost(Pace.size(10_000), 1)
                                .alsoAt(2),
                        Work.waiting("incr", "`RedisTemplate` INCR", ViewWork::increment)
                                .in(Work.TEMPLATE)
                                .alsoAt(2),
                        Work.waiting("setnx-incr", "SET NX, then INCR", ViewWork::markThenIncrement)
                                .in(Work.TEMPLATE)
                                .alsoAt(2),
                        Stream.of(
                                Work.waiting("get-set", "GET, then SET (loses views)", ViewWork::readThenWrite)
                                        .in(Work.TEMPLATE),
                                Work.waiting("incr-redisson", "Redisson `incrementAndGet`", ViewWork::redisson)
                                        .in(Work.REDISSON),
                                Work.buffered(
                                                "incr-batch",
                                                "Redisson `RBatch` of 1,000 increments",
                                                ViewWork::pipelined)
                                        .atMost(10, PIPELINE)
                                        .in(Work.REDISSON),
                                Work.buffered("adders", "A map of `LongAdder`, without Redis", bench -> adders())
                                        .in("JDK")))
                .flatMap(works -> works);
    }

    private static Work.Job recordThenCount(Bench bench) {
        return ours(bench, (views, id) -> {
            views.record(id);
            views.count(id);
        });
    }

    private static Work.Job newVisitors(Bench bench) {
        return ours(bench, (views, id) -> views.record(id, newVisitor()), "rankcache.views.post.once-per=30m");
    }

    private static Work.Job increment(Bench bench) {
        ValueOperations<String, String> values = bench.template().opsForValue();
        return Work.counting(id -> values.increment(KEYS[id]), ViewWork::total);
    }

    static String newVisitor() {
        return "visitor-" + VISITORS.incrementAndGet();
    }

    private static Work.Job ours(Bench bench, BiConsumer<Views, Long> call, String... properties) {
        Blog blog = new Blog(bench);
        ViewCounter counter = blog.start(Blog.COUNTER, properties).getBean(ViewCounter.class);
        Views views = counter.views("post");
        long warmUpViews = warmUpSync(views);
        // Pages show counts, so each write has a total to keep current.
        views.counts(List.of(Work.ID));
        return Work.counting(
                id -> {
                    call.accept(views, Work.ID[id]);
                    return views;
                },
                () -> Work.drain(counter::flush),
                1,
                () -> blog.viewsAfterSync(views, warmUpViews));
    }

    /**
     * The sync runs so rarely that it would otherwise be compiled during every measurement. Returns the views added.
     */
    private static long warmUpSync(Views views) {
        AtomicLong added = new AtomicLong();
        Pace.warmUp(syncIsWarm ? 0 : 20, () -> {
            for (int sync = 0; sync < 3; sync++) {
                Stream.of(Work.ID).forEach(views::record);
                views.sync();
                added.addAndGet(Work.IDS);
            }
        });
        syncIsWarm = true;
        return added.get();
    }

    private static Work.Job redisson(Bench bench) {
        List<RAtomicLong> counters =
                Stream.of(KEYS).map(bench.redisson()::getAtomicLong).toList();
        return Work.counting(id -> counters.get(id).incrementAndGet(), ViewWork::total);
    }

    private static Work.Job pipelined(Bench bench) {
        RedissonClient redisson = bench.redisson();
        return Work.counting(
                anyId -> {
                    RBatch batch = redisson.createBatch();
                    ThreadLocalRandom.current().ints(PIPELINE, 0, Work.IDS).forEach(id -> {
                        var unused = batch.getAtomicLong(KEYS[id]).incrementAndGetAsync();
                    });
                    return batch.execute();
                },
                () -> {},
                PIPELINE,
                ViewWork::total);
    }

    private static Work.Job adders() {
        Map<Long, LongAdder> adders = new ConcurrentHashMap<>();
        return Work.counting(
                id -> {
                    adders.computeIfAbsent(Work.ID[id], unused -> new LongAdder())
                            .increment();
                    return adders;
                },
                () -> adders.values().stream().mapToLong(LongAdder::sum).sum());
    }

    private static Work.Job readThenWrite(Bench bench) {
        ValueOperations<String, String> values = bench.template().opsForValue();
        return new Work.Job() {
            @Override
            public Object call(int id) {
                String old = values.get(KEYS[id]);
                values.set(KEYS[id], Long.toString(old == null ? 1 : Long.parseLong(old) + 1));
                return old;
            }

            @Override
            public void check(long calls) {
                assertThat(total()).isBetween(1L, calls);
            }
        };
    }

    private static Work.Job markThenIncrement(Bench bench) {
        ValueOperations<String, String> values = bench.template().opsForValue();
        return Work.counting(
                id -> values.setIfAbsent("seen:" + id + ":" + newVisitor(), "1", ONCE_PER)
                        ? values.increment(KEYS[id])
                        : null,
                ViewWork::total);
    }

    private static long total() {
        return Server.call(redis -> redis.mget(KEYS)).stream()
                .filter(Objects::nonNull)
                .mapToLong(Long::parseLong)
                .sum();
    }
}
