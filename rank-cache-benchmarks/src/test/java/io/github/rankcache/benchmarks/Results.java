package io.github.rankcache.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;

/** The run's table, in a file to which each measuring JVM adds its rows. */
final class Results {
    private static final Path FILE = Path.of(System.getProperty("bench.out", "target"), "results.md");

    private Results() {}

    static void begin() throws IOException {
        Files.createDirectories(FILE.getParent());
        Files.writeString(FILE, "| Work | rank-cache | Peer | Its figure | Times as fast |\n|---|---|---|---|---|\n");
    }

    /** Returns the whole text. */
    static String end(List<String> failed) throws IOException {
        append("\nJava " + Runtime.version() + ", " + Runtime.getRuntime().availableProcessors() + " processors, "
                + ManagementFactory.getRuntimeMXBean().getUptime() / 1000 + " seconds."
                + (failed.isEmpty() ? "" : " **Failed: " + String.join(", ", failed) + ".**"));
        return Files.readString(FILE);
    }

    static void rates(String work, double ours, String peer, double theirs) {
        row(work, number(ours) + " a second", peer, number(theirs), number(ours / theirs));
    }

    static void times(String work, String unit, double ours, String peer, double theirs) {
        row(work, number(ours) + " " + unit, peer, number(theirs), number(theirs / ours));
    }

    static void figure(String what, String unit, double value) {
        row(what, number(value) + " " + unit, "", "", "");
    }

    /** Shows three significant digits, which is already more than a run repeats. */
    static String number(double value) {
        BigDecimal rounded = new BigDecimal(value, new MathContext(3)).stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(rounded.scale(), 0) + "f", rounded);
    }

    private static void row(String... cells) {
        append("| " + String.join(" | ", cells) + " |");
    }

    private static void append(String line) {
        try {
            Files.writeString(FILE, line + "\n", StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
