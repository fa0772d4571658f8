package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;

import io.github.rankcache.testing.RedisNode;
import java.util.List;
import java.util.stream.IntStream;

/** What Redis says about itself. */
record Server(RedisNode node) {
    long memory() {
        eventually().until(() -> node.info("lazyfree_pending_objects").equals("0"));
        return Long.parseLong(node.info("used_memory"));
    }

    /** Returns the longest that one command held Redis during the work, in milliseconds. */
    double slowest(Runnable work) {
        node.call("CONFIG", "SET", "slowlog-log-slower-than", "100");
        work.run();
        // The log costs time and memory, so it is on only here.
        node.call("CONFIG", "SET", "slowlog-log-slower-than", "-1");
        List<?> entries = (List<?>) node.call("SLOWLOG", "GET", "1000000");
        node.call("SLOWLOG", "RESET");
        return entries.stream()
                        .mapToLong(entry -> (Long) ((List<?>) entry).get(2))
                        .max()
                        .orElse(0)
                / 1000.0;
    }

    static double seconds(Runnable work) {
        long began = System.nanoTime();
        work.run();
        return (System.nanoTime() - began) / 1e9;
    }

    static double medianSeconds(int runs, Runnable work) {
        return IntStream.range(0, runs)
                .mapToDouble(run -> seconds(work))
                .sorted()
                .skip(runs / 2)
                .findFirst()
                .orElseThrow();
    }
}
