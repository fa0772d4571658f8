package io.github.rankcache.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual true to the code: its Java is taken from tests, and its links lead somewhere. */
class ManualTests {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\n(.*?)^ *```");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    private static List<String> testSources;

    @BeforeAll
    static void readTests() throws IOException {
        testSources = files(".java").stream()
                .filter(file -> ROOT.relativize(file).toString().matches(".*src.(test.java|user-project).*"))
                .map(ManualTests::read)
                .map(ManualTests::withoutSpace)
                .toList();
    }

    static List<Path> pages() throws IOException {
        return files(".md");
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaBlockIsPartOfATest(Path page) {
        List<String> missing = JAVA_BLOCK
                .matcher(read(page))
                .results()
                .map(block -> block.group(1))
                .filter(block -> {
                    List<String> parts = Stream.of(block.split("(?m)^ *// \\.\\.\\.$", -1))
                            .map(ManualTests::withoutSpace)
                            .toList();
                    return testSources.stream()
                            .noneMatch(source -> parts.stream().allMatch(source::contains));
                })
                .toList();
        assertThat(missing).as("%s", page).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsSomewhere(Path page) {
        LINK.matcher(read(page)).results().forEach(link -> {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).as("%s in %s", link.group(), page).exists();
            if (link.group(2) != null) {
                assertThat(read(target)
                                .lines()
                                .filter(line -> line.startsWith("#"))
                                .map(ManualTests::anchor))
                        .as("%s in %s", link.group(), page)
                        .contains(link.group(2));
            }
        });
    }

    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\d _-]", "")
                .strip()
                .replace(' ', '-');
    }

    private static String withoutSpace(String code) {
        return code.replaceAll("\\s", "");
    }

    private static List<Path> files(String ending) throws IOException {
        try (Stream<Path> all = Files.walk(ROOT)) {
            return all.filter(file -> file.toString().endsWith(ending)
                            && !ROOT.relativize(file).toString().matches("(.*[/\\\\])?target[/\\\\].*"))
                    .toList();
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
