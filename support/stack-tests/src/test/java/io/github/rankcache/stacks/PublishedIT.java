package io.github.rankcache.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.localredis.ChildProcess;
import io.github.rankcache.localredis.Machine;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;

/** Releases a copy of this project into a folder, and uses it from {@code src/user-project} with no Redis installed. */
class PublishedIT {
    private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    private static final String VERSION = "99.0.0";
    private static final List<String> ARTIFACTS =
            List.of("rank-cache-core", "rank-cache-local-redis", "rank-cache-spring-boot-starter", "rank-cache-test");
    private static final Map<String, String> IN_BOOT_3 = Map.of(
            "spring-boot-starter-webmvc<", "spring-boot-starter-web<",
            "spring-boot-starter-webmvc-test", "spring-boot-starter-test",
            "spring-boot-starter-data-jpa-test", "spring-boot-test",
            "boot.webmvc.test.autoconfigure", "boot.test.autoconfigure.web.servlet",
            "boot.data.jpa.test.autoconfigure", "boot.test.autoconfigure.orm.jpa");

    private static final Path REPOSITORY = Machine.tempFolder("repository");
    private static final Path PROGRAMS = Machine.tempFolder("bin");

    @BeforeAll
    static void release() throws IOException {
        for (String folder : System.getenv("PATH").split(File.pathSeparator, -1)) {
            File[] programs = new File(folder).listFiles((parent, name) -> !name.matches("(redis|valkey)-.*"));
            for (File program : programs == null ? new File[0] : programs) {
                if (Files.notExists(PROGRAMS.resolve(program.getName()), LinkOption.NOFOLLOW_LINKS)) {
                    Files.createSymbolicLink(PROGRAMS.resolve(program.getName()), program.toPath());
                }
            }
        }
        Path project = copy(ROOT, text -> text.replace(System.getProperty("project.version"), VERSION));
        ChildProcess.run(maven(
                project,
                "deploy",
                "-Prelease",
                "-Dquick",
                "-Dmaven.test.skip",
                "-Dmaven.install.skip",
                "-pl",
                "rank-cache-test",
                "-am",
                "-DaltDeploymentRepository=folder::" + REPOSITORY.toUri()));
    }

    /** Copies POMs and sources, changing their text. */
    private static Path copy(Path from, UnaryOperator<String> change) throws IOException {
        Path to = Machine.tempFolder("project");
        try (Stream<Path> all = Files.walk(from)) {
            for (Path file :
                    all.filter(Files::isRegularFile).map(from::relativize).toList()) {
                if (!file.toString().matches("(.*/)?(target|\\.git)/.*|.*\\.png")) {
                    Files.createDirectories(to.resolve(file).getParent());
                    String text = Files.readString(from.resolve(file), StandardCharsets.ISO_8859_1);
                    Files.writeString(to.resolve(file), change.apply(text), StandardCharsets.ISO_8859_1);
                }
            }
        }
        return to;
    }

    private static List<String> maven(Path project, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                "env",
                "-u",
                "MAVEN_GPG_KEY",
                "PATH=" + PROGRAMS,
                "MAVEN_OPTS=-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
                ROOT.resolve("mvnw").toString(),
                "-B",
                "-ntp",
                "-f",
                project.resolve("pom.xml").toString(),
                "-Dmaven.repo.local=" + Path.of("target/repository").toAbsolutePath(),
                "-Dmaven.repo.local.tail=" + REPOSITORY + "," + System.getProperty("localRepository")));
        command.addAll(List.of(arguments));
        return command;
    }

    private static Path userProject(String boot, Map<String, String> changes) throws IOException {
        return copy(Path.of("src/user-project"), text -> {
            for (Map.Entry<String, String> change : changes.entrySet()) {
                text = text.replace(change.getKey(), change.getValue());
            }
            return text.replace("BOOT_VERSION", boot).replace("RANK_CACHE_VERSION", VERSION);
        });
    }

    @Test
    void eachArtifactStandsAloneWithSourcesAndJavadocAndNoBuildTime() throws IOException {
        Path group = REPOSITORY.resolve("io/github/rankcache");
        assertThat(group.toFile().list()).containsExactlyInAnyOrderElementsOf(ARTIFACTS);
        for (String artifact : ARTIFACTS) {
            String name = artifact + "/" + VERSION + "/" + artifact + "-" + VERSION;
            assertThat(Files.readString(group.resolve(name + ".pom")))
                    .contains("<name>" + artifact + "</name>", "<description>", "Apache-2.0")
                    .doesNotContain("<parent>", "${", "<scope>test");
            for (String kind : List.of("", "-sources", "-javadoc")) {
                try (JarFile jar =
                        new JarFile(group.resolve(name + kind + ".jar").toFile())) {
                    assertThat(jar.stream().map(ZipEntry::getTimeLocal).distinct())
                            .singleElement()
                            .hasToString(System.getProperty("outputTimestamp").replace(":00Z", ""));
                    assertThat(jar.stream().map(ZipEntry::getName))
                            .anyMatch(entry -> entry.contains("io/github/rankcache/"));
                }
            }
        }
    }

    @Test
    void testsPassOnSpringBoot3() throws IOException {
        Path project = userProject(System.getProperty("spring-boot-3.version"), IN_BOOT_3);

        assertThat(ChildProcess.run(maven(project, "test")))
                .contains("[INFO] Tests run: 6, Failures: 0, Errors: 0, Skipped: 0");
    }

    @Test
    void testsPassAndTheApplicationRunsOnSpringBoot4() throws IOException {
        Path project = userProject(SpringBootVersion.getVersion(), Map.of());
        int port = Machine.freePort();
        String arguments =
                "-Dspring-boot.run.arguments=--server.address=" + Machine.LOOPBACK + " --server.port=" + port;

        try (ChildProcess blog = new ChildProcess(maven(project, "test", "spring-boot:test-run", arguments))) {
            try {
                blog.awaitLine("[INFO] Tests run: 6, Failures: 0, Errors: 0, Skipped: 0"::equals);
                blog.awaitLine("Started Blog");

                assertThat(URI.create("http://" + Machine.LOOPBACK + ":" + port + "/hot")
                                .toURL()
                                .openStream())
                        .asString(StandardCharsets.UTF_8)
                        .contains("\"totalElements\":0");
            } finally {
                // Maven then stops the application, which a kill would leave running.
                blog.terminate();
            }
        }
    }
}
