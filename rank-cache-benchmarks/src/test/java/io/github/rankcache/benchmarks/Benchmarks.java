package io.github.rankcache.benchmarks;

import io.github.rankcache.testing.TestRedis;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Measures everything whose name matches a pattern, on one private Redis, and writes {@code results.md} and
 * {@code ratios.svg} to target.
 */
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] arguments) throws Exception {
        Predicate<String> wanted = Pattern.compile(arguments[0]).asPredicate();
        Report report = new Report();
        Rates rates = new Rates();
        try (TestRedis redis = TestRedis.start("--slowlog-log-slower-than", "-1", "--slowlog-max-len", "100000")) {
            System.setProperty(Bench.PORT, Integer.toString(redis.port()));
            Server server = new Server(redis.masters().get(0));
            System.out.println("Redis " + server.node().info("redis_version") + ", Java " + Runtime.version() + ", "
                    + Runtime.getRuntime().availableProcessors() + " processors");

            for (Work work : Work.all()) {
                if (wanted.test(work.name())) {
                    rates.measure(work);
                }
            }
            rates.addTo(report);
            if (wanted.test("scale-board")) {
                BoardScale.measure(server, report);
            }
            if (wanted.test("scale-memory")) {
                report.table("Redis memory", "Each", "Bytes");
                report.row(
                        "Scope of a `7d` board with 10 ids on one day, of 100,000 scopes",
                        BoardScale.bytesPerScope(server));
                report.row("Visitor mark", SyncScale.bytesPerMark(server));
            }
            if (wanted.test("scale-sync")) {
                SyncScale.measure(report);
            }
            if (wanted.test("scale-load")) {
                PreloadScale.measure(report);
            }
            if (wanted.test("sample")) {
                SamplePage.measure(report);
            }
        } finally {
            System.out.println(report);
            Files.writeString(Path.of("target", "results.md"), report.toString());
            Files.writeString(Path.of("target", "ratios.svg"), Chart.svg(rates.ratios()));
        }
    }
}
