package io.github.rankcache.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.util.function.ThrowingConsumer;

/**
 * Runs each measurement in a JVM of its own, and writes {@code results.md}. The first argument is a pattern for whole
 * names, and the others are options for those JVMs. See docs/performance.md.
 */
public final class Benchmarks {
    private static final List<Measurement> ALL = List.of(
            new Measurement("top", TopTen::measure),
            new Measurement("page", CountedPage::measure),
            new Measurement("sample", SamplePage::measure),
            new Measurement("host", HostLatency::measure),
            new Measurement("like", Likes::measure),
            new Measurement("sync", ViewSync::measure),
            new Measurement("load", BoardLoad::measure),
            new Measurement("preload", CachePreload::measure),
            new Measurement("check", CacheCheck::measure),
            new Measurement("memory", BoardMemory::measure),
            new Measurement("follow", Following::measure),
            new Measurement("commands", LongestCommands::measure));

    /** These mostly wait, and compare with nothing. */
    private static final Set<String> ONLY_BY_NAME = Set.of("follow", "commands");

    private record Measurement(String name, ThrowingConsumer<Bench> body) {}

    private Benchmarks() {}

    public static void main(String[] arguments) throws Exception {
        String pattern = arguments.length == 0 ? ".*" : arguments[0];
        List<String> known = ALL.stream().map(Measurement::name).toList();
        List<String> names = known.stream()
                .filter(name -> name.matches(pattern) && (!ONLY_BY_NAME.contains(name) || pattern.contains(name)))
                .toList();
        if (names.isEmpty()) {
            throw new IllegalArgumentException("No measurement matches " + pattern + ". There are: " + known);
        }
        Results.begin();
        List<String> failed = new ArrayList<>();
        for (String name : names) {
            long began = System.nanoTime();
            if (!run(name, Stream.of(arguments).skip(1).toList())) {
                failed.add(name);
            }
            System.out.println(name + " took " + (System.nanoTime() - began) / 1_000_000_000 + " s");
        }
        System.out.println(Results.end(failed));
        System.exit(failed.size());
    }

    private static boolean run(String name, List<String> options) throws IOException, InterruptedException {
        String heap = name.equals("follow") ? "128m" : "1g";
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms" + heap,
                "-Xmx" + heap,
                "-XX:+AlwaysPreTouch",
                "-XX:+ExitOnOutOfMemoryError"));
        System.getProperties().stringPropertyNames().stream()
                .filter(property -> property.matches("(bench|rankcache)\\..*"))
                .forEach(property -> command.add("-D" + property + "=" + System.getProperty(property)));
        command.addAll(options);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), One.class.getName(), name));
        Process jvm = new ProcessBuilder(command).inheritIO().start();
        if (!jvm.waitFor(20 + Pace.size(5), TimeUnit.MINUTES)) {
            jvm.destroy();
        }
        return jvm.waitFor() == 0;
    }

    /** Runs one measurement, which throws if the measured code gave a wrong result. */
    static final class One {
        private One() {}

        public static void main(String[] name) {
            Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
                failure.printStackTrace();
                System.exit(1);
            });
            try (Bench bench = new Bench()) {
                ALL.stream()
                        .filter(each -> each.name().equals(name[0]))
                        .forEach(each -> each.body().accept(bench));
            }
            System.exit(0);
        }
    }
}
