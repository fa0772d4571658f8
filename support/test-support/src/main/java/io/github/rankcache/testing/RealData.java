package io.github.rankcache.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Public data sets that are kept outside the repository, in the folder that {@code rankcache.test.data} names. */
public final class RealData {

    private static final String PROPERTY = "rankcache.test.data";
    private static final CSVFormat WITH_HEADER =
            CSVFormat.RFC4180.builder().setHeader().setSkipHeaderRecord(true).get();

    private RealData() {}

    /**
     * Reads a file such as {@code comments.csv} as rows by column name; an empty cell is an empty string. Skips the
     * calling test when the property is unset, and fails it when the file is missing.
     */
    public static List<Map<String, String>> rows(String file) {
        String folder = System.getProperty(PROPERTY, "");
        assumeFalse(folder.isBlank(), "Set -D" + PROPERTY + " to the folder that holds " + file);
        try (CSVParser parser = WITH_HEADER.parse(Files.newBufferedReader(Path.of(folder, file)))) {
            return parser.stream().map(CSVRecord::toMap).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(PROPERTY + " is " + folder + ", where " + file + " cannot be read", e);
        }
    }
}
