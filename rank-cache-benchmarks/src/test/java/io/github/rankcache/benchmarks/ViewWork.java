package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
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

/** Counting views. Ours syncs to a table in H2 after the timing, which is where its total is checked. */
final class ViewWork {
    static final int PIPELINE = 1000;

    private static final String[] KEYS = Work.keys("views:");
    private static final Duration ONCE_PER = Duration.ofMinutes(30);
    private static final AtomicLong VISITORS = new AtomicLong();

    private ViewWork() {}

    static Stream<Work> all() {
        return Stream.of(
                        Stream.of(Work.burst("record", "`record`", 1_000_000, bench -> ours(bench, Views::record))),
                        Work.waiting("incr", "`RedisTemplate` INCR", bench -> {
                                    ValueOperations<String, String> values =
                                            bench.template().opsForValue();
                                    return Work.counting(id -> values.increment(KEYS[id]), () -> total(bench));
                                })
                                .alsoCrowded(),
                        Stream.of(
                                Work.waiting("incr-redisson", "Redisson `incrementAndGet`", ViewWork::redisson),
                                new Work(
                                        "incr-batch",
                                        "Redisson `RBatch` of 1,000 increments",
                                        Work.THREADS,
                                        10,
                                        PIPELINE,
                                        ViewWork::pipelined),
                                Work.burst(
                                        "adders", "A map of `LongAdder`, without Redis", 2_000_000, bench -> adders()),
                                Work.waiting("get-set", "GET, then SET (loses views)", ViewWork::readThenWrite),
                                Work.burst(
                                        "record-visitor",
                                        "`record` with a new visitor and `once-per`",
                                        10_000,
                                        bench -> ours(
                                                bench,
                                                (views, id) -> views.record(id, newVisitor()),
                                                "rankcache.views.post.once-per=30m")),
                                Work.waiting("setnx-incr", "SET NX, then INCR", ViewWork::markThenIncrement)),
                        Work.waiting(
                                        "record-count",
                                        "`record`, then `count`",
                                        bench -> ours(bench, (views, id) -> {
                                            views.record(id);
                                            views.count(id);
                                        }))
                                .alsoCrowded())
                .flatMap(works -> works);
    }

    static String newVisitor() {
        return "visitor-" + VISITORS.incrementAndGet();
    }

    private static Work.Job ours(Bench bench, BiConsumer<Views, Long> call, String... properties) {
        Database database = bench.closing(TestDatabase.H2.create());
        database.jdbc().execute("create table post (id bigint primary key, view_count bigint)");
        database.jdbc().execute("insert into post select x, 0 from system_range(0, " + Work.IDS + ")");
        ViewCounter counter = bench.with("dataSource", database.dataSource())
                .start(Stream.concat(
                                Stream.of("rankcache.views.post.table=post", "rankcache.views.post.sync-interval=1h"),
                                Stream.of(properties))
                        .toArray(String[]::new))
                .getBean(ViewCounter.class);
        Views views = counter.views("post");
        // Pages show counts, so each write has a total to keep current.
        views.counts(List.of(Work.ID));
        return Work.counting(
                id -> {
                    call.accept(views, Work.ID[id]);
                    return views;
                },
                counter::flush,
                1,
                () -> {
                    views.sync();
                    return database.jdbc().queryForObject("select sum(view_count) from post", Long.class);
                });
    }

    private static Work.Job redisson(Bench bench) {
        List<RAtomicLong> counters =
                Stream.of(KEYS).map(bench.redisson()::getAtomicLong).toList();
        return Work.counting(id -> counters.get(id).incrementAndGet(), () -> total(bench));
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
                () -> total(bench));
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
                assertThat(total(bench)).isBetween(1L, calls);
            }
        };
    }

    private static Work.Job markThenIncrement(Bench bench) {
        ValueOperations<String, String> values = bench.template().opsForValue();
        return Work.counting(
                id -> values.setIfAbsent("seen:" + id + ":" + newVisitor(), "1", ONCE_PER)
                        ? values.increment(KEYS[id])
                        : null,
                () -> total(bench));
    }

    private static long total(Bench bench) {
        return bench.template().opsForValue().multiGet(List.of(KEYS)).stream()
                .filter(Objects::nonNull)
                .mapToLong(Long::parseLong)
                .sum();
    }
}
