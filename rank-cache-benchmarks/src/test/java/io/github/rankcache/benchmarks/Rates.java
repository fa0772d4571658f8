package io.github.rankcache.benchmarks;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/** Runs the works under JMH, and sets their rates against the targets. */
final class Rates {
    private static final List<Target> TARGETS = List.of(
            new Target("record", 200, "incr", "incr-redisson"),
            new Target("record", 0.4, "adders"),
            new Target("record-visitor", 4, "setnx-incr"),
            new Target("add", 100, "zincrby", "zincrby-redisson"),
            new Target("record-count", 1, "incr"),
            new Target("record-count-128", 2, "incr-128"),
            new Target("add-flush", 1, "script"),
            new Target("add-flush-128", 2, "script-128"),
            new Target("top", 4, "top-redisson"),
            new Target("get", 1, "get-spring", "get-jetcache"),
            new Target("get-128", 1.5, "get-spring-128", "get-jetcache-128"),
            new Target("local", 2, "local-redisson", "local-jetcache"),
            new Target("local", 0.5, "local-caffeine"),
            new Target("preload", 1, "preload-redisson"));
    private static final Set<String> BUFFERED = Set.of("record", "record-visitor", "add");

    private final Map<String, Rate> rates = new LinkedHashMap<>();

    private record Target(String ours, double atLeast, List<String> peers) {
        Target(String ours, double atLeast, String... peers) {
            this(ours, atLeast, List.of(peers));
        }
    }

    private record Rate(Work work, double perSecond, double p99Micros) {}

    /** Ours against the fastest of a target's peers. */
    record Ratio(String ours, String peer, double times, double target) {}

    void measure(Work work) throws RunnerException {
        boolean waits = work.callsPerThread() == 0;
        Statistics micros = new Runner(new OptionsBuilder()
                        .include(Calls.class.getName() + (waits ? ".waiting" : ".burst"))
                        .param("name", work.name())
                        .threads(waits ? work.threads() : 1)
                        .forks(1)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .jvmArgsAppend(
                                "-Xms1g",
                                "-Xmx1g",
                                "-XX:+AlwaysPreTouch",
                                "-D" + Bench.PORT + "=" + Integer.getInteger(Bench.PORT))
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics();
        double units = (double) work.threads() * Math.max(work.callsPerThread(), 1) * work.unitsPerCall();
        Rate rate = new Rate(work, units * 1e6 / micros.getMean(), waits ? micros.getPercentile(99) : Double.NaN);
        rates.put(work.name(), rate);
        System.out.println(work.name() + ": " + Report.number(rate.perSecond()) + " a second");
    }

    List<Ratio> ratios() {
        return TARGETS.stream()
                .filter(target -> rates.containsKey(target.ours())
                        && target.peers().stream().anyMatch(rates::containsKey))
                .map(target -> {
                    Rate ours = rates.get(target.ours());
                    Rate peer = target.peers().stream()
                            .map(rates::get)
                            .filter(Objects::nonNull)
                            .max(Comparator.comparingDouble(Rate::perSecond))
                            .orElseThrow();
                    return new Ratio(
                            ours.work().label(),
                            peer.work().label(),
                            ours.perSecond() / peer.perSecond(),
                            target.atLeast());
                })
                .toList();
    }

    void addTo(Report report) {
        report.table("Beside the peers", "rank-cache", "Peer", "Times as fast", "Target");
        ratios().forEach(ratio -> report.row(
                ratio.ours(),
                ratio.peer(),
                ratio.times(),
                Report.verdict(Report.number(ratio.target()), ratio.times() >= ratio.target())));
        Predicate<Rate> buffered = rate -> BUFFERED.contains(rate.work().name())
                || rate.work().name().endsWith("-batch")
                || rate.work().name().equals("adders");
        report.table("Buffered and pipelined writes", "Work", "A second");
        rates.values().stream()
                .filter(buffered)
                .forEach(rate -> report.row(rate.work().label(), rate.perSecond()));
        report.table("Acknowledged writes, and reads", "Work", "A second", "p99, ms");
        rates.values().stream()
                .filter(buffered.negate())
                .forEach(rate -> report.row(rate.work().label(), rate.perSecond(), rate.p99Micros() / 1000));
    }
}
