package io.github.rankcache.actuate;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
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
        blog.hot().add(1, 1);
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
    void reloadsRebuildsAndSyncsWhenAllowed() {
        start("management.endpoint.rankcache.access=unrestricted");
        blog.database
                .jdbc()
                .update(
                        "insert into comment values (1, ?)",
                        blog.clock.instant().minusSeconds(60));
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
