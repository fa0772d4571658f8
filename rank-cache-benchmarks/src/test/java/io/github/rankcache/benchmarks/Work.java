package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.RedisUnavailableException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;

/**
 * One call to make again and again.
 *
 * @param jvm each library has a JVM of its own, so that no other's code affects how it is compiled
 * @param waits whether the call waits for Redis, and is timed one by one. Otherwise a whole round is timed, until
 *     {@link Job#finish} has returned.
 * @param callsPerThread the most calls that a thread makes in one such round
 * @param unitsPerCall how many writes or rows one call stands for
 */
record Work(
        String name,
        String label,
        String jvm,
        boolean waits,
        int threads,
        int delayMillis,
        int callsPerThread,
        int unitsPerCall,
        Function<Bench, Job> setUp) {
    static final String OURS = "rank-cache";
    static final String TEMPLATE = "Spring Data Redis";
    static final String REDISSON = "Redisson";
    static final String JETCACHE = "JetCache";

    static final int THREADS = 16;
    static final int IDS = 10_000;

    /** Boxed ahead, as an application's ids are. */
    static final Long[] ID = LongStream.range(0, IDS).boxed().toArray(Long[]::new);

    /** What is timed, and how its result is checked. */
    interface Job {
        Object call(int id);

        /** Runs before each round, off the clock. */
        default void reset() {}

        default void finish() {}

        /** Throws unless the calls had their effect. */
        void check(long calls);
    }

    static Work waiting(String name, String label, Function<Bench, Job> setUp) {
        return new Work(name, label, OURS, true, THREADS, 0, Integer.MAX_VALUE, 1, setUp);
    }

    static Work buffered(String name, String label, Function<Bench, Job> setUp) {
        return new Work(name, label, OURS, false, THREADS, 0, Integer.MAX_VALUE, 1, setUp);
    }

    Work in(String otherJvm) {
        return new Work(name, label, otherJvm, waits, threads, delayMillis, callsPerThread, unitsPerCall, setUp);
    }

    Work on(int otherThreads) {
        return new Work(name, label, jvm, waits, otherThreads, delayMillis, callsPerThread, unitsPerCall, setUp);
    }

    /** Limits the calls that a thread makes in a round, each of which stands for so many writes or rows. */
    Work atMost(int calls, int units) {
        return new Work(name, label, jvm, waits, threads, delayMillis, calls, units, setUp);
    }

    /** Returns the same work with so many milliseconds added to each round trip. */
    Work at(int millis) {
        return new Work(
                name + "@" + millis + "ms", label, jvm, waits, threads, millis, callsPerThread, unitsPerCall, setUp);
    }

    Stream<Work> alsoAt(int... millis) {
        return Stream.concat(Stream.of(this), IntStream.of(millis).mapToObj(this::at));
    }

    /** Returns the longest warm-up. A variant follows its plain form, whose code is compiled by then. */
    int warmUpSeconds() {
        return delayMillis >= 20 ? 2 : delayMillis > 0 ? 10 : 12;
    }

    Measurement measurement() {
        return new Measurement(name, jvm, figures -> Rounds.measure(this, figures));
    }

    static List<Work> all() {
        Work ping =
                waiting("ping", "PING, on one thread", Work::ping).in(TEMPLATE).on(1);
        return Stream.of(
                        ViewWork.all(),
                        LikeWork.all(),
                        BoardWork.all(),
                        CacheWork.all(),
                        ReadmeWork.all(),
                        ScopeWork.all(),
                        PreloadWork.all(),
                        Stream.of(ping.at(2), ping.at(20)))
                .flatMap(works -> works)
                .toList();
    }

    private static Job ping(Bench bench) {
        StringRedisTemplate template = bench.template();
        return reading(
                id -> template.execute((RedisCallback<String>) connection -> connection.ping()),
                1,
                (id, reply) -> assertThat(reply).isEqualTo("PONG"));
    }

    /** Flushes until Redis has everything, since one flush gives up after {@code timeout}. */
    static void drain(Runnable flush) {
        eventually().ignoreException(RedisUnavailableException.class).until(() -> {
            flush.run();
            return true;
        });
    }

    static String[] keys(String prefix) {
        return IntStream.range(0, IDS).mapToObj(id -> prefix + id).toArray(String[]::new);
    }

    /** Returns a job whose calls must add up to {@code total}. */
    static Job counting(IntFunction<Object> call, Runnable finish, int unitsPerCall, LongSupplier total) {
        return new Job() {
            @Override
            public Object call(int id) {
                return call.apply(id);
            }

            @Override
            public void finish() {
                finish.run();
            }

            @Override
            public void check(long calls) {
                assertThat(total.getAsLong()).isEqualTo(calls * unitsPerCall);
            }
        };
    }

    static Job counting(IntFunction<Object> call, LongSupplier total) {
        return counting(call, () -> {}, 1, total);
    }

    /**
     * Returns a job whose answer for every id is checked first, which also fills any local cache, and again at the end.
     */
    static <T> Job reading(IntFunction<T> call, int ids, BiConsumer<Integer, T> check) {
        Job job = new Job() {
            @Override
            public Object call(int id) {
                return call.apply(id);
            }

            @Override
            public void check(long calls) {
                IntStream.range(0, ids).forEach(id -> check.accept(id, call.apply(id)));
            }
        };
        // Twice, since a local cache may decode on its first hit.
        job.check(0);
        job.check(0);
        return job;
    }
}
