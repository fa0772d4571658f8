package io.github.rankcache.benchmarks;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Sets a run's figures against the targets, in the tables of docs/performance.md. */
final class Report {
    private final Map<String, Map<String, Double>> figures;
    private final Map<String, Work> works = new LinkedHashMap<>();

    /** Ours against the fastest of a target's peers. */
    record Ratio(String ours, String peer, int delayMillis, double perSecond, double times, double target) {}

    Report(Map<String, Map<String, Double>> figures) {
        this.figures = figures;
        Work.all().stream().filter(work -> has(work.name())).forEach(work -> works.put(work.name(), work));
    }

    boolean has(String measurement) {
        return figures.containsKey(measurement);
    }

    /** Returns a figure, or NaN if it was not measured. */
    double get(String measurement, String figure) {
        return figures.getOrDefault(measurement, Map.of()).getOrDefault(figure, Double.NaN);
    }

    List<Ratio> loopbackRatios() {
        return ratios().filter(ratio -> ratio.delayMillis() == 0).toList();
    }

    String markdown() {
        Markdown page = new Markdown();
        page.table("Beside the peers", "rank-cache", "A second", "Peer", "Times as fast", "Target");
        loopbackRatios()
                .forEach(ratio -> page.row(
                        ratio.ours(),
                        ratio.perSecond(),
                        ratio.peer(),
                        ratio.times(),
                        Markdown.atLeast(ratio.target(), ratio.times())));
        addNetwork(page);
        HostLatency.addTo(page, this);
        SyncScale.addTo(page, this);
        FollowScale.addTo(page, this);
        BoardScale.addTo(page, this);
        MemoryUse.addTo(page, this);
        PreloadScale.addTo(page, this);
        SamplePage.addTo(page, this);
        page.table("Every rate", "Name", "Work", "A second", "p99, ms", "Proxy, cores");
        works.forEach((name, work) -> page.row(
                "`" + name + "`",
                work.label(),
                get(name, Rounds.RATE),
                get(name, Rounds.P99),
                get(name, Rounds.LINE_CPU)));
        return page.toString();
    }

    /** Returns the measurements during which the JIT compiler was still busy, whose figures may be too low. */
    List<String> unsettled() {
        return figures.keySet().stream()
                .filter(name -> get(name, Rounds.COMPILER) > 2 * Pace.SETTLED)
                .toList();
    }

    private void addNetwork(Markdown page) {
        page.table("Across a network", "Delay, ms", "rank-cache", "A second", "Peer", "Times as fast", "Target");
        ratios().filter(ratio -> ratio.delayMillis() > 0)
                .forEach(ratio -> page.row(
                        ratio.delayMillis(),
                        ratio.ours(),
                        ratio.perSecond(),
                        ratio.peer(),
                        ratio.times(),
                        Markdown.atLeast(ratio.target(), ratio.times())));
        page.table(
                "Round trips", "Delay, ms", "Call", "One PING, ms", "Median, ms", "p99, ms", "Round trips", "Target");
        for (Target.Trips target : Target.TRIPS) {
            Work work = works.get(target.ours());
            if (work != null) {
                double ping = get(target.ping(), Rounds.MEDIAN);
                double median = get(work.name(), Rounds.MEDIAN);
                page.row(
                        work.delayMillis(),
                        work.label(),
                        ping,
                        median,
                        get(work.name(), Rounds.P99),
                        median / ping,
                        Markdown.atMost(target.atMost(), median / ping));
            }
        }
    }

    private Stream<Ratio> ratios() {
        return Stream.concat(
                CountedRequests.ratio(this).stream(), Target.RATIOS.stream().flatMap(target -> ratio(target).stream()));
    }

    /** A row needs all its peers, since the missing one may be the fastest. */
    private Optional<Ratio> ratio(Target target) {
        if (!has(target.ours()) || !target.peers().stream().allMatch(this::has)) {
            return Optional.empty();
        }
        Work ours = works.get(target.ours());
        double rate = get(ours.name(), Rounds.RATE);
        return target.peers().stream()
                .max(Comparator.comparingDouble(peer -> get(peer, Rounds.RATE)))
                .map(peer -> new Ratio(
                        ours.label(),
                        works.get(peer).label(),
                        ours.delayMillis(),
                        rate,
                        rate / get(peer, Rounds.RATE),
                        target.atLeast()));
    }
}
