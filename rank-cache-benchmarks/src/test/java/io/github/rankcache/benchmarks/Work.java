package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One thing to measure with JMH.
 *
 * @param callsPerThread 0 for a call that waits for Redis, which is timed one by one. Otherwise all threads make so
 *     many calls, and the clock runs until {@link Job#finish} has returned.
 * @param unitsPerCall how many writes or rows one call stands for
 */
record Work(String name, String label, int threads, int callsPerThread, int unitsPerCall, Function<Bench, Job> setUp) {
    static final int THREADS = 16;
    static final int MANY_THREADS = 128;
    static final int IDS = 10_000;

    /** Boxed ahead, as an application's ids are. */
    static final Long[] ID = LongStream.range(0, IDS).boxed().toArray(Long[]::new);

    /** What is timed, and how its result is checked. */
    interface Job {
        Object call(int id);

        /** Runs before each burst, off the clock. */
        default void reset() {}

        default void finish() {}

        /** Throws unless the calls had their effect. */
        void check(long calls);
    }

    static Work waiting(String name, String label, Function<Bench, Job> setUp) {
        return new Work(name, label, THREADS, 0, 1, setUp);
    }

    static Work burst(String name, String label, int callsPerThread, Function<Bench, Job> setUp) {
        return new Work(name, label, THREADS, callsPerThread, 1, setUp);
    }

    /** Returns this work, and the same on many threads. */
    Stream<Work> alsoCrowded() {
        return Stream.of(
                this,
                new Work(name + "-128", label + ", 128 threads", MANY_THREADS, callsPerThread, unitsPerCall, setUp));
    }

    static List<Work> all() {
        return Stream.of(ViewWork.all(), BoardWork.all(), CacheWork.all(), PreloadWork.all())
                .flatMap(works -> works)
                .toList();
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
