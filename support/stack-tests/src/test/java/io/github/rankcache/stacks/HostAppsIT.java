package io.github.rankcache.stacks;

import static io.github.rankcache.localredis.Machine.LOOPBACK;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.localredis.Machine;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the jars that Maven built from {@code src/it/hosts}, on several Spring Boots and both JDKs. */
class HostAppsIT {

    private final TestRedis redis = TestRedis.shared();
    private final String namespace = TestRedis.namespace();
    private final Map<String, String> properties = new HashMap<>();

    @BeforeEach
    void pointAtRedis() {
        properties.putAll(redis.properties());
        properties.put("rankcache.namespace", namespace);
        // A cold JVM on a busy machine can take longer than the default, and would log an outage.
        properties.put("rankcache.timeout", "20s");
    }

    @ParameterizedTest(name = "{0} on JDK {1}")
    @CsvSource({"boot-4.2, 17", "boot-3.5, 25"})
    void hostWithoutDataSourceOrWebStack(String build, int jdk) {
        assertThat(runToEnd("bare", build, jdk))
                .containsExactly(
                        "> leader south 5.0", "> views 1", "> locked true", "> data sources 0", "> servlets false");
    }

    @ParameterizedTest(name = "{0} on JDK {1}")
    @CsvSource({"boot-4.2, 25", "boot-3.5, 17"})
    void hostWithTwoDataSources(String build, int jdk) {
        assertThat(runToEnd("two-databases", build, jdk))
                .containsExactly("> best teapot 7.0", "> product views 101", "> receipt views 11");
    }

    @Test
    void theDependencyAloneNeedsNoNamespaceAndNoRedis() {
        properties.clear();
        properties.put("spring.data.redis.host", LOOPBACK);
        properties.put("spring.data.redis.port", Integer.toString(Machine.freePort()));

        assertThat(runToEnd("idle", "boot-4.2", 17)).containsExactly("> done");
    }

    @ParameterizedTest(name = "{0} on JDK {1}, ahead of time: {2}")
    @CsvSource({"boot-4.2, 25, false", "boot-4.2, 17, true", "boot-3.5, 17, false", "boot-3.2, 17, false"})
    void lazyHostLoadsAfterFlywayAndSyncsAtShutdown(String build, int jdk, boolean aot) throws Exception {
        properties.put("spring.aot.enabled", Boolean.toString(aot));
        try (Database database = create(TestDatabase.POSTGRESQL);
                HostApp host = HostApp.start("web", build, jdk, properties)) {
            host.awaitLine("> ready");
            assertThat(host.output().contains("Starting AOT-processed")).isEqualTo(aot);
            assertThat(redis.keys(namespace)).contains(namespace + ":cache:post:2");

            assertThat(host.get("/posts/1")).contains("First");
            assertThat(host.get("/posts/1")).contains("First");
            eventually()
                    .untilAsserted(() -> assertThat(host.get("/")).isEqualToIgnoringWhitespace("First:102 Second:0"));
            assertThat(host.get("/thread").startsWith("VirtualThread")).isEqualTo(jdk == 25);
            assertThat(host.get("/actuator/health"))
                    .containsIgnoringCase("\"rankcache\"")
                    .doesNotContain("DOWN");
            assertThat(host.get("/actuator/rankcache")).contains("\"hot\"");
            assertThat(host.get("/actuator/metrics")).contains("rankcache.");
            assertThat(host.send("POST", "/actuator/rankcache/counters/post/sync")
                            .statusCode())
                    .isIn(404, 405);

            host.terminate();
            assertThat(database.jdbc().queryForList("select view_count from post order by id", Long.class))
                    .containsExactly(102L, 0L);
            host.assertRanCleanly();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"boot-3.5", "boot-3.2"})
    void hostOnMyBatisPlusDruidAndRedisson(String build) throws Exception {
        try (Database reports = TestDatabase.MYSQL.create()) {
            properties.put("reports.url", reports.url());
        }
        try (Database database = create(TestDatabase.MYSQL);
                HostApp host = HostApp.start("mybatis-plus", build, 17, properties)) {
            assertThat(host.awaitLine("> ready")).endsWith("RedissonConnectionFactory and DynamicRoutingDataSource");
            String kept = host.send("POST", "/posts?title=First").body();
            String deleted = host.send("POST", "/posts?title=Second").body();
            assertThat(Long.parseLong(kept)).isGreaterThan(1L << 53);

            String json = "{'id':'%s','title':'First','createTime':'2026-03-01 00:30:00','top':true}".formatted(kept);
            for (String read : List.of("a miss", "a hit")) {
                assertThat(parse(host.get("/posts/" + kept))).as(read).isEqualTo(parse(json.replace('\'', '"')));
            }

            assertThat(comment(host, kept, "Edited")).isEqualTo(200);
            assertThat(comment(host, kept, "spam")).isEqualTo(400);
            assertThat(comment(host, deleted, "Doomed")).isEqualTo(200);
            host.send("DELETE", "/posts/" + deleted);

            eventually()
                    .untilAsserted(() -> assertThat(parse(host.get("/hot")))
                            .singleElement()
                            .satisfies(entry -> {
                                assertThat(entry.path("id").asString()).isEqualTo(kept);
                                assertThat(entry.path("score").asDouble()).isEqualTo(1);
                                assertThat(entry.at("/details/title").asString())
                                        .isEqualTo("Edited");
                                assertThat(entry.at("/details/views").asLong()).isEqualTo(2);
                            }));
            assertThat(host.send("POST", "/reports/rebuild").body()).isEqualTo("2");
            assertThat(host.send("GET", "/posts/" + deleted).statusCode()).isEqualTo(404);
            assertThat(host.send("DELETE", "/notifications/Edited").body()).isEqualTo("true");
            assertThat(host.send("DELETE", "/notifications/spam").body()).isEqualTo("false");

            host.terminate();
            assertThat(database.jdbc()
                            .queryForList(
                                    "select concat(view_count, ' ', deleted) from t_post order by id", String.class))
                    .containsExactly("2 0", "0 1");
            host.assertRanCleanly("chooses a database for each caller");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "bare, old-boot, 1, Version 3.1.12 is too old, Upgrade to Spring Boot 3.2 or later",
        "bare, old-jackson, 1, jackson-annotations, Set it to 2.21",
        "idle, old-jackson, 0, > done, > done"
    })
    void versionsThatAreTooOldAreNamed(String name, String build, int exitStatus, String problem, String fix) {
        try (HostApp host = HostApp.start(name, build, 17, properties)) {
            assertThat(host.awaitExit()).as(host.output()).isEqualTo(exitStatus);
            assertThat(host.output()).contains(problem, fix).doesNotContain("NoClassDefFoundError", "\tat ");
        }
    }

    private Database create(TestDatabase kind) {
        Database database = kind.create();
        properties.putAll(database.properties());
        return database;
    }

    private List<String> runToEnd(String name, String build, int jdk) {
        try (HostApp host = HostApp.start(name, build, jdk, properties)) {
            assertThat(host.awaitExit()).as(host.output()).isZero();
            host.assertRanCleanly();
            return host.lines().stream().filter(line -> line.startsWith("> ")).toList();
        }
    }

    private static int comment(HostApp host, String post, String title) throws Exception {
        return host.send("POST", "/posts/" + post + "/comments?title=" + title).statusCode();
    }

    private static JsonNode parse(String json) {
        return new JsonMapper().readTree(json);
    }
}
