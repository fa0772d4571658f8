package io.github.rankcache.stacks;

import static io.github.rankcache.localredis.Machine.LOOPBACK;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.localredis.ChildProcess;
import io.github.rankcache.localredis.Machine;
import io.github.rankcache.testing.ChildJvm;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the jars that Maven built from {@code src/it/hosts}. Each host meets each Spring Boot and each JDK. */
class HostAppsIT {

    private final TestRedis redis = TestRedis.shared();
    private final String namespace = TestRedis.namespace();

    @ParameterizedTest(name = "Spring Boot {0} on JDK {1}")
    @CsvSource({"4, 17", "3, 25"})
    void hostWithoutDataSourceOrWebStack(int boot, int jdk) {
        assertThat(runToEnd("bare", boot, jdk))
                .containsExactly(
                        "> leader south 5.0", "> views 1", "> locked true", "> data sources 0", "> servlets false");
    }

    @ParameterizedTest(name = "Spring Boot {0} on JDK {1}")
    @CsvSource({"4, 25", "3, 17"})
    void hostWithTwoDataSources(int boot, int jdk) {
        assertThat(runToEnd("two-databases", boot, jdk))
                .containsExactly("> best teapot 7.0", "> product views 101", "> receipt views 11");
    }

    @ParameterizedTest(name = "Spring Boot {0} on JDK {1}")
    @CsvSource({"4, 25", "3, 17"})
    void lazyHostLoadsAfterFlywayAndSyncsAtShutdown(int boot, int jdk) throws Exception {
        int port = Machine.freePort();
        try (Database database = TestDatabase.POSTGRESQL.create();
                ChildProcess host = start(
                        "web",
                        boot,
                        jdk,
                        Stream.concat(
                                Arrays.stream(database.propertyValues()),
                                Stream.of("server.address=" + LOOPBACK, "server.port=" + port)))) {
            host.awaitLine("> ready");
            assertThat(redis.keys(namespace)).contains(namespace + ":cache:post:2");

            assertThat(get(port, "/posts/1")).contains("First");
            assertThat(get(port, "/posts/1")).contains("First");
            eventually()
                    .untilAsserted(() -> assertThat(get(port, "/")).isEqualToIgnoringWhitespace("First:102 Second:0"));
            assertThat(get(port, "/thread").startsWith("VirtualThread")).isEqualTo(jdk == 25);
            assertThat(get(port, "/actuator/health"))
                    .containsIgnoringCase("\"rankcache\"")
                    .doesNotContain("DOWN");
            assertThat(get(port, "/actuator/rankcache")).contains("\"hot\"");
            assertThat(get(port, "/actuator/metrics")).contains("rankcache.");

            host.terminate();
            assertThat(database.jdbc().queryForList("select view_count from post order by id", Long.class))
                    .containsExactly(102L, 0L);
            assertRanCleanlyOn(host, boot);
        }
    }

    private List<String> runToEnd(String name, int boot, int jdk) {
        try (ChildProcess host = start(name, boot, jdk, Stream.empty())) {
            assertThat(host.awaitExit()).as(String.join("\n", host.lines())).isZero();
            assertRanCleanlyOn(host, boot);
            return host.lines().stream().filter(line -> line.startsWith("> ")).toList();
        }
    }

    private static void assertRanCleanlyOn(ChildProcess host, int boot) {
        assertThat(host.lines())
                .anyMatch(line -> line.matches(".*:: Spring Boot :: +\\(v" + boot + "\\..*"))
                .noneMatch(line -> line.matches("(WARN|ERROR) io\\.github\\.rankcache.*"));
    }

    private ChildProcess start(String name, int boot, int jdk, Stream<String> properties) {
        List<String> command = new ArrayList<>(List.of(
                ChildJvm.launcherOf(jdk).toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-jar",
                "target/it/hosts/" + name + "/target/boot-" + boot + "/host.jar",
                "--logging.pattern.console=%level %logger %msg%n",
                "--spring.threads.virtual.enabled=true",
                "--rankcache.namespace=" + namespace));
        Stream.concat(Arrays.stream(redis.propertyValues()), properties).forEach(value -> command.add("--" + value));
        return new ChildProcess(command);
    }

    private static String get(int port, String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + LOOPBACK + ":" + port + path))
                .header("User-Agent", "Mozilla/5.0 Firefox/140.0")
                .build();
        return HttpClient.newHttpClient().send(request, BodyHandlers.ofString()).body();
    }
}
