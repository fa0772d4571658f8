package io.github.rankcache.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The two ways in which JMH times a {@link Work}. Each work has a JVM to itself. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class Calls {
    @Param("")
    public String name;

    private final LongAdder calls = new LongAdder();
    private Work work;
    private Bench bench;
    private Work.Job job;
    private ExecutorService threads;

    @Setup
    public void setUp() {
        work = Work.all().stream()
                .filter(known -> known.name().equals(name))
                .findFirst()
                .orElseThrow();
        bench = new Bench();
        job = work.setUp().apply(bench);
        threads = Executors.newFixedThreadPool(work.threads());
        // Works that allocate nothing would otherwise read objects that still lie among the garbage of the set-up.
        System.gc();
    }

    @Setup(Level.Iteration)
    public void reset() {
        job.reset();
    }

    @Benchmark
    @BenchmarkMode(Mode.SampleTime)
    @Warmup(iterations = 1, time = 12)
    @Measurement(iterations = 3, time = 1)
    public Object waiting() {
        calls.increment();
        return job.call(ThreadLocalRandom.current().nextInt(Work.IDS));
    }

    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    @Warmup(iterations = 8)
    @Measurement(iterations = 4)
    public int burst() {
        int answers = IntStream.range(0, work.threads())
                .mapToObj(thread -> CompletableFuture.supplyAsync(this::callMany, threads))
                .toList()
                .stream()
                .mapToInt(CompletableFuture::join)
                .sum();
        job.finish();
        calls.add((long) work.threads() * work.callsPerThread());
        return answers;
    }

    private int callMany() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int answers = 0;
        for (int i = work.callsPerThread(); i > 0; i--) {
            answers += job.call(random.nextInt(Work.IDS)) == null ? 0 : 1;
        }
        return answers;
    }

    @TearDown
    public void check() throws Exception {
        try {
            job.check(calls.sum());
        } finally {
            threads.shutdown();
            bench.close();
        }
    }
}
