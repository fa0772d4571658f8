package io.github.rankcache.internal.redis;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.TestNodes;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestRedis;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.transaction.support.TransactionOperations;

class RedisTests {
    private static final Command READ = Command.mget(List.of("key"));

    @RegisterExtension
    final TestNodes nodes = new TestNodes();

    @Test
    @Tag("full")
    void aFrozenServerCostsOneTimeoutAndOneLineEachWay() {
        try (TestRedis server = TestRedis.start();
                LogCapture log = LogCapture.start()) {
            Node node = new Node(
                    NodeSettings.builder("test").timeout(Duration.ofSeconds(1)).build(),
                    server.connectionFactory(),
                    Clock.systemUTC(),
                    TransactionOperations.withoutTransaction());
            node.start(List.of());
            Redis redis = node.redis();
            server.template().opsForValue().set("key", "value");

            server.freeze();
            assertThatThrownBy(() -> redis.call(READ))
                    .isInstanceOf(RankCacheException.class)
                    .hasMessageContaining("no answer within 1000 ms");
            assertThat(redis.submit(READ)).as("later commands do not wait").isCompletedExceptionally();

            server.thaw();
            eventually().until(() -> !redis.isAway());
            assertThat(redis.call(READ).text(0)).isEqualTo("value");
            node.stop();
            assertThat(log.warnings()).singleElement().asString().contains("Redis is away");
        }
    }

    @Test
    void equalRequestsShareATripButNeverOneThatHasLeft() {
        List<List<String>> trips = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> firstReply = new CompletableFuture<>();
        SharedReads<String, String> reads = new SharedReads<>(10, questions -> {
            trips.add(questions);
            int trip = trips.size();
            return firstReply.thenApply(ignored ->
                    questions.stream().map(question -> question + trip).toList());
        });
        List<CompletableFuture<String>> answers =
                Stream.of("a", "a", "b", "a").map(reads::ask).toList();
        firstReply.complete(null);
        assertThat(answers).extracting(CompletableFuture::join).containsExactly("a1", "a2", "b2", "a2");
        assertThat(trips).containsExactly(List.of("a"), List.of("a", "b"));
    }

    @Test
    void aReadDoesNotWaitForTheReplyToASlowTrip() {
        Node node = nodes.start(
                NodeSettings.builder(TestRedis.namespace()), TestRedis.shared().connectionFactory());
        List<List<String>> trips = new CopyOnWriteArrayList<>();
        SharedReads<String, String> reads = new SharedReads<>(node.redis(), 10, requests -> {
            trips.add(requests);
            return new CompletableFuture<>();
        });

        List.of("a", "b").forEach(request -> assertThat(reads.ask(request)).isNotDone());

        eventually().untilAsserted(() -> assertThat(trips).containsExactly(List.of("a"), List.of("b")));
    }
}
