package io.github.rankcache.testing;

import io.github.rankcache.localredis.ChildProcess;
import io.github.rankcache.localredis.Machine;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds server programs. They are told apart by what they say of themselves, since MariaDB and Valkey take aliases. */
final class Programs {

    private static final String TOOLS_VARIABLE = "RANKCACHE_TEST_TOOLS";

    private Programs() {}

    /**
     * Looks in {@code <tools>/<tool>/bin}, on {@code PATH} and in Debian's folders for a program whose
     * {@code --version} matches.
     */
    static Path find(String tool, String program, String versionPattern) {
        Pattern version = Pattern.compile(versionPattern);
        return Stream.of(
                        toolsFolder().map(tools -> Path.of(tools, tool, "bin", program)).stream(),
                        Machine.onPath(program).stream(),
                        debianFolders().map(folder -> folder.resolve(program)))
                .flatMap(candidates -> candidates)
                .filter(Files::isExecutable)
                .filter(candidate -> ChildProcess.run(List.of(candidate.toString(), "--version")).stream()
                        .anyMatch(version.asPredicate()))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "Found no %s for %s on PATH or in $%s/%s/bin. CONTRIBUTING.md says how to install it."
                                .formatted(program, tool, TOOLS_VARIABLE, tool)));
    }

    private static Optional<String> toolsFolder() {
        return Optional.ofNullable(System.getProperty("rankcache.test.tools", System.getenv(TOOLS_VARIABLE)));
    }

    private static Stream<Path> debianFolders() {
        Stream<Path> releases = Stream.of("/usr/lib/postgresql", "/usr/lib/jvm")
                .flatMap(parent -> Stream.ofNullable(new File(parent).listFiles()))
                .flatMap(Arrays::stream)
                .map(release -> release.toPath().resolve("bin"));
        return Stream.concat(Stream.of(Path.of("/usr/sbin"), Path.of("/usr/bin")), releases);
    }
}
