package io.github.rankcache.benchmarks;

import io.github.rankcache.testing.TestRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the measurements on one private Redis, and writes {@code results.md}, {@code performance.md} and
 * {@code ratios.svg}. The first argument is a pattern for whole names, and the others are options for the measuring
 * JVMs. See docs/performance.md.
 */
public final class Benchmarks {
    private static final Duration WHOLE_RUN = Duration.ofMinutes(Long.getLong("bench.minutes", 30));

    private final Path figures;
    private final List<String> jvmOptions;
    private final List<String> failed = new ArrayList<>();

    private Benchmarks(Path figures, List<String> jvmOptions) {
        this.figures = figures;
        this.jvmOptions = jvmOptions;
    }

    public static void main(String[] arguments) throws Exception {
        long began = System.currentTimeMillis();
        List<Measurement> wanted = select(arguments.length == 0 ? ".*" : arguments[0]);
        Path folder = Files.createDirectories(Path.of(System.getProperty("bench.out", "target")));
        Benchmarks run = new Benchmarks(
                Files.writeString(folder.resolve("figures.tsv"), ""),
                Stream.of(arguments).skip(1).toList());
        try (TestRedis redis = TestRedis.start("--slowlog-log-slower-than", "-1", "--slowlog-max-len", "100000")) {
            System.setProperty(Bench.PORT, Integer.toString(redis.port()));
            System.setProperty(Pace.END, Long.toString(began + WHOLE_RUN.toMillis()));
            String machine = "Redis " + redis.masters().get(0).info("redis_version") + ", Java " + Runtime.version()
                    + ", " + Runtime.getRuntime().availableProcessors() + " processors";
            for (Map.Entry<String, List<String>> jvm : byJvm(wanted).entrySet()) {
                run.measure(jvm.getKey(), jvm.getValue());
                // After each JVM, so that a run that is cut short leaves what it has.
                Report report = new Report(Figures.read(run.figures));
                String summary = machine + ", " + (System.currentTimeMillis() - began) / 1000 + " seconds."
                        + (report.unsettled().isEmpty()
                                ? ""
                                : " The compiler was still busy during " + String.join(", ", report.unsettled()) + ".")
                        + (run.failed.isEmpty() ? "" : " **Failed: " + String.join(", ", run.failed) + ".**");
                Files.writeString(folder.resolve("results.md"), summary + "\n" + report.markdown());
                Page.write(folder.resolve("performance.md"), summary, report.markdown());
                Files.writeString(folder.resolve("ratios.svg"), Chart.svg(report.loopbackRatios()));
            }
        }
        System.out.println("\n" + Files.readString(folder.resolve("results.md")));
        System.exit(run.failed.isEmpty() ? 0 : 1);
    }

    /** Returns the measurements whose names match, and the peers that their rows need. */
    private static List<Measurement> select(String pattern) {
        List<String> known = Measurement.all().stream().map(Measurement::name).toList();
        Set<String> names = known.stream()
                .filter(name ->
                        name.matches(pattern) && (!Measurement.OPTIONAL.contains(name) || pattern.contains(name)))
                .flatMap(name -> Boolean.getBoolean("bench.alone")
                        ? Stream.of(name)
                        : Stream.concat(Stream.of(name), Target.peersOf(name)))
                .collect(Collectors.toSet());
        if (names.isEmpty()) {
            throw new IllegalArgumentException(
                    "No measurement matches " + pattern + ". There are: " + String.join(" ", known));
        }
        return Measurement.all().stream()
                .filter(measurement -> names.contains(measurement.name()))
                .toList();
    }

    private static Map<String, List<String>> byJvm(List<Measurement> measurements) {
        return measurements.stream()
                .collect(Collectors.groupingBy(
                        Measurement::jvm,
                        LinkedHashMap::new,
                        Collectors.mapping(Measurement::name, Collectors.toList())));
    }

    /** Runs the measurements in one JVM. If one fails, those after it get a new JVM. */
    private void measure(String jvm, List<String> names) throws IOException, InterruptedException {
        List<String> left = new ArrayList<>(names);
        while (!left.isEmpty()) {
            new ProcessBuilder(command(jvm, left)).inheritIO().start().waitFor();
            left.removeAll(Figures.read(figures).keySet());
            if (!left.isEmpty()) {
                System.out.println(left.get(0) + ": FAILED");
                failed.add(left.remove(0));
            }
        }
    }

    private List<String> command(String jvm, List<String> names) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        String heap = jvm.equals(FollowScale.JVM) ? "128m" : "1g";
        command.addAll(List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch", "-XX:+ExitOnOutOfMemoryError"));
        command.add("-Dfile.encoding=UTF-8");
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("bench.") || name.startsWith("rankcache."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Measurement.class.getName()));
        command.add(figures.toString());
        command.addAll(names);
        return command;
    }
}
