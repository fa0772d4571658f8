package io.github.rankcache.benchmarks;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times things. The sides of a comparison take turns, so a machine that speeds up or slows down favours none. */
final class Pace {
    private static final double SCALE = Double.parseDouble(System.getProperty("bench.scale", "1"));
    private static final ExecutorService THREADS = Executors.newCachedThreadPool();

    private Pace() {}

    /** Returns the size of a data set. */
    static int size(int usual) {
        return (int) Math.ceil(usual * SCALE);
    }

    /** Repeats a round until the JIT compiler has been nearly idle for three in a row, or until the time is up. */
    static void warmUp(int longestSeconds, Runnable round) {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        double end = now() + longestSeconds;
        for (int quiet = 0; quiet < 3 && now() < end; ) {
            long before = compiler.getTotalCompilationTime();
            double seconds = seconds(round);
            quiet = compiler.getTotalCompilationTime() - before < 100 * seconds ? quiet + 1 : 0;
        }
    }

    /** Returns the median figure of each side, and prints them all. */
    static double[] inTurns(int rounds, DoubleSupplier... sides) {
        double[][] figures = new double[sides.length][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int side = 0; side < sides.length; side++) {
                figures[side][round] = sides[side].getAsDouble();
            }
        }
        for (double[] side : figures) {
            System.out.println(
                    "rounds: " + DoubleStream.of(side).mapToObj(Results::number).collect(Collectors.joining("; ")));
        }
        return Stream.of(figures)
                .mapToDouble(side -> percentile(50, DoubleStream.of(side)))
                .toArray();
    }

    /** Warms up each call, and returns how many of each so many threads make in a second. */
    static double[] rates(int threads, Runnable... calls) {
        for (Runnable call : calls) {
            // More threads would leave the compiler no processor.
            warmUp(30, () -> rate(1, call));
            warmUp(10, () -> rate(threads, call));
        }
        return inTurns(
                5,
                Stream.of(calls)
                        .<DoubleSupplier>map(call -> () -> rate(threads, call))
                        .toArray(DoubleSupplier[]::new));
    }

    private static double rate(int threads, Runnable call) {
        double began = now();
        List<Long> calls = inParallel(threads, () -> {
            long count = 0;
            for (; now() < began + 0.5; count++) {
                call.run();
            }
            return count;
        });
        return calls.stream().mapToLong(count -> count).sum() / (now() - began);
    }

    static double seconds(Runnable work) {
        double began = now();
        work.run();
        return now() - began;
    }

    static double now() {
        return System.nanoTime() / 1e9;
    }

    static double percentile(double percent, DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted[Math.min((int) (sorted.length * percent / 100), sorted.length - 1)];
    }

    /** Runs the task on so many threads at once, and returns what each gave. */
    static <T> List<T> inParallel(int threads, Supplier<T> task) {
        return IntStream.range(0, threads)
                .mapToObj(thread -> CompletableFuture.supplyAsync(task, THREADS))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
    }
}
