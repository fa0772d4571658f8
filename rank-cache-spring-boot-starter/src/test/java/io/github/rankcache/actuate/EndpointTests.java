package io.github.rankcache.actuate;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class EndpointTests {
    private Watched blog;

    private void start(String... properties) {
        String[] all = Stream.concat(
                        Stream.of(
                                "server.port=0",
                                "server.address=127.0.0.1",
                                "management.endpoints.web.exposure.include=rankcache,health"),
                        Stream.of(properties))
                .toArray(String[]::new);
        blog = new Watched(WebApplicationType.SERVLET, all);
    }

    @AfterEach
    void stop() {
        blog.close();
    }

    @Test
    void showsEachPartAndIsReadOnlyByDefault() {
        start();
        blog.comment(1);
        blog.views().record(1);
        eventually()
                .until(() -> blog.posts().get(2).isPresent()
                        && get("rankcache/caches/post").at("/details/localSize").asInt() == 1);

        eventually()
                .until(() -> get("rankcache/counters/post").at("/details/size").asInt() == 1);
        JsonNode report = get("rankcache");
        assertThat(report.at("/boards/hot/details/size").asInt()).isEqualTo(1);
        assertThat(report.at("/boards/hot/activities/rebuild/lastRun").asString())
                .isEqualTo("2026-03-02T12:00:00Z");
        assertThat(report.at("/caches/post/details/keysAtLastReload").asInt()).isEqualTo(3);
        assertThat(report.at("/caches/post/details/hottestKeys").toString()).contains("2");
        assertThat(report.at("/queues/mail/details/handledHere").asBoolean()).isTrue();

        assertThat(status(HttpMethod.GET, "rankcache/boards/cold")).isEqualTo(404);
        assertThat(status(HttpMethod.POST, "rankcache/counters/post/sync")).isIn(404, 405);
        assertThat(blog.database.jdbc().queryForObject("select view_count from post where id = 1", Long.class))
                .isEqualTo(100);
    }

    @Test
    void showsWhenEachEntryWasCheckedAndWhatWasCorrected() {
        start("rankcache.follow-interval=100ms", "rankcache.follow-budget=100%");
        assertThat(get("rankcache/boards/hot").at("/details/corrected").asLong())
                .isZero();
        long loaded = get("rankcache/caches/post").at("/details/corrected").asLong();
        Instant changed = Instant.now();

        blog.saveComment(1);
        blog.database.jdbc().update("update post set title = 'Edited' where id = 1");

        Map.of("boards/hot", 0L, "caches/post", loaded)
                .forEach((entry, before) -> eventually().untilAsserted(() -> {
                    JsonNode details = get("rankcache/" + entry).get("details");
                    assertThat(details.get("corrected").asLong()).isGreaterThan(before);
                    assertThat(Instant.parse(details.get("checkedAt").asString()))
                            .isAfter(changed);
                    assertThat(details.get("checkedSecondsAgo").asLong()).isBetween(0L, 5L);
                }));
        assertThat(get("rankcache/boards/read").get("details").propertyNames())
                .containsExactly("size", "windows", "scopes", "scopeSizes");
    }

    @Test
    void reloadsRebuildsAndSyncsWhenAllowed() {
        start("management.endpoint.rankcache.access=unrestricted", "rankcache.caches.post.reload=none");
        blog.saveComment(1);
        blog.database.jdbc().update("delete from post where id = 3");
        blog.views().record(1);

        assertThat(post("rankcache/boards/hot/rebuild").get("events").asInt()).isEqualTo(1);
        assertThat(post("rankcache/counters/post/sync").get("views").asInt()).isEqualTo(1);
        assertThat(post("rankcache/caches/post/reload").get("removed").asInt()).isEqualTo(1);
        assertThat(status(HttpMethod.POST, "rankcache/caches/nothing/reload")).isEqualTo(400);
        assertThat(post("rankcache/boards/read/rebuild").get("error").asString())
                .contains("nothing to rebuild from");
        assertThat(status(HttpMethod.POST, "rankcache/boards/hot/reload")).isEqualTo(400);

        blog.rename("post", "gone");
        assertThat(status(HttpMethod.POST, "rankcache/caches/post/reload")).isEqualTo(500);
        assertThat(get("rankcache/caches/post")
                        .at("/activities/reload/lastError/message")
                        .asString())
                .contains("POST");
    }

    @Test
    void aBoardsSizeIncludesItsScopes() {
        start();
        Board read = blog.context.getBean(RankService.class).board("read");
        IntStream.range(0, 7)
                .forEach(id -> read.scope(id < 3 ? "food" : "tools").add(id, 1));

        JsonNode details = get("rankcache/boards/read").get("details");

        assertThat(details.toString())
                .isEqualTo("{\"size\":7,\"windows\":{\"all\":7},\"scopes\":2,\"scopeSizes\":{\"food\":3,\"tools\":4}}");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void showsWhatIsStoredAndDeletesWhatIsUnusedWhenAllowed(boolean allowed) {
        start(
                "rankcache.namespace=blog",
                "management.endpoint.rankcache.access=" + (allowed ? "unrestricted" : "read-only"));
        blog.redis.template().opsForValue().set("blog:rank:{old}:layout", "x");

        JsonNode storage = get("rankcache/storage");
        int deletion = status(HttpMethod.DELETE, "rankcache/boards/old");

        assertThat(storage.at("/caches/post/bytes").asLong()).isPositive();
        assertThat(storage.at("/unused/boards/old/keys").asInt()).isEqualTo(1);
        assertThat(deletion).isEqualTo(allowed ? 200 : 405);
        assertThat(blog.redis.template().hasKey("blog:rank:{old}:layout")).isEqualTo(!allowed);
        assertThat(status(HttpMethod.DELETE, "rankcache/boards/hot")).isEqualTo(allowed ? 400 : 405);
        assertThat(status(HttpMethod.GET, "rankcache/anything")).isEqualTo(404);
    }

    @Test
    void answersDuringAnOutageWhichLeavesTheApplicationInService() {
        start(
                "rankcache.timeout=500ms",
                "management.health.redis.enabled=false",
                "management.endpoint.health.show-details=always");

        blog.redis.stop();

        eventually().until(() -> !get("rankcache").at("/redis/available").asBoolean());
        assertThat(get("rankcache/caches/post").get("behind").asString()).contains("Redis is away");
        JsonNode health = get("health");
        assertThat(health.get("status").asString()).isEqualTo("UP");
        assertThat(health.at("/components/rankCache/status").asString()).isEqualTo("DEGRADED");
        blog.redis.restartEmpty();
    }

    private JsonNode get(String path) {
        return JsonMapper.shared().readTree(call(HttpMethod.GET, path).getBody());
    }

    private JsonNode post(String path) {
        return JsonMapper.shared().readTree(call(HttpMethod.POST, path).getBody());
    }

    private int status(HttpMethod method, String path) {
        return call(method, path).getStatusCode().value();
    }

    private ResponseEntity<String> call(HttpMethod method, String path) {
        String port = blog.context.getEnvironment().getProperty("local.server.port");
        return RestClient.create("http://127.0.0.1:" + port + "/actuator/")
                .method(method)
                .uri(path)
                .retrieve()
                .onStatus(status -> true, (request, response) -> {})
                .toEntity(String.class);
    }
}
