package io.github.rankcache.benchmarks;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Something that can be measured alone.
 *
 * @param jvm measurements with the same value here run in one JVM, one after another
 * @param limit when it counts as stuck, and its JVM is ended
 */
record Measurement(String name, String jvm, Duration limit, Body body) {
    /** Takes the measurement and notes its figures. Throws if the measured code gave a wrong result. */
    interface Body {
        void run(Figures figures) throws Exception;
    }

    /** These run only when they are asked for by name. */
    static final Set<String> OPTIONAL =
            Set.of("follow-20m", "board-1000000", "sample", "get-set", "union", "top-fields", "preload-rows");

    Measurement(String name, String jvm, Body body) {
        this(name, jvm, Duration.ofMinutes(2).plus(Pace.MEASURED), body);
    }

    /** Returns all, in the order of a run. The largest board is last, since it uses whatever time is left. */
    static List<Measurement> all() {
        return Stream.of(
                        Work.all().stream().map(Work::measurement),
                        Stream.of(CountedRequests.measurement()),
                        SyncScale.measurements(),
                        Stream.of(HostLatency.measurement()),
                        PreloadScale.measurements(),
                        FollowScale.measurements(),
                        Stream.of(SamplePage.measurement()),
                        MemoryUse.measurements(),
                        BoardScale.measurements())
                .flatMap(measurements -> measurements)
                .toList();
    }

    /** Runs the named measurements in this JVM. The first argument is the file for their figures. */
    public static void main(String[] arguments) {
        List<String> names = List.of(arguments).subList(1, arguments.length);
        all().stream()
                .filter(measurement -> names.contains(measurement.name()))
                .forEach(measurement -> measurement.run(new Figures(Path.of(arguments[0]), measurement.name())));
        System.exit(0);
    }

    /** A failure ends the JVM, so that its leftover threads cannot slow the measurements that follow. */
    private void run(Figures figures) {
        long began = System.nanoTime();
        CompletableFuture<Void> done = CompletableFuture.runAsync(
                () -> {
                    try {
                        body.run(figures);
                    } catch (Exception e) {
                        throw new IllegalStateException(e);
                    }
                },
                task -> new Thread(task, name).start());
        try {
            done.orTimeout(limit.toSeconds(), TimeUnit.SECONDS).join();
        } catch (RuntimeException e) {
            e.getCause().printStackTrace();
            System.exit(1);
        }
        figures.put("took, s", (System.nanoTime() - began) / 1e9);
        figures.save();
    }
}
