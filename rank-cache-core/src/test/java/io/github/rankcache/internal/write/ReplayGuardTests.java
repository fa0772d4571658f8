package io.github.rankcache.internal.write;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.TestNodes;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A writer against the real replay guard. */
class ReplayGuardTests {
    private static final TestRedis server =
            TestRedis.start(RedisStack.configured().with(Topology.STANDALONE));

    @RegisterExtension
    final TestNodes nodes = new TestNodes();

    private final String namespace = TestRedis.namespace();
    private final NodeSettings.Builder settings =
            NodeSettings.builder(namespace).timeout(Duration.ofSeconds(10)).flushInterval(Duration.ofMillis(5));

    @AfterAll
    static void stopServer() {
        server.close();
    }

    private static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void lostAndRepeatedBatchesAreAppliedOnceAndInOrder(long seed) {
        Node node = nodes.start(settings, server.connectionFactory());
        Random random = new Random(seed);
        ListSink direct = new ListSink(node.redis(), namespace);
        List<Batch<Integer>> attempts = new CopyOnWriteArrayList<>();
        ListSink network = new ListSink(node.redis(), namespace) {
            @Override
            public CompletableFuture<?> send(Batch<Integer> batch) {
                attempts.add(batch);
                CompletableFuture<Void> lost = CompletableFuture.failedFuture(new RedisUnavailableException("lost"));
                return switch (random.nextInt(6)) {
                    case 0 -> lost;
                    case 1 -> direct.send(batch).thenCompose(applied -> lost);
                    case 2 ->
                        direct.send(attempts.get(random.nextInt(attempts.size())))
                                .thenCompose(lateCopy -> super.send(batch));
                    default -> super.send(batch);
                };
            }
        };
        BatchWriter<Integer> writer = node.buffer().writer("Writing", network);

        range(0, 400).forEach(writer::append);
        eventually().until(() -> writer.size() == 0);

        assertThat(attempts).anyMatch(Batch::isRetry);
        assertThat(network.stored(server)).isEqualTo(range(0, 400));
        assertThat(network.memos)
                .as("a repeat gets the memo of its first delivery")
                .hasSizeGreaterThanOrEqualTo(80)
                .allSatisfy((first, memo) -> assertThat(memo).isEqualTo(first + " before"));
    }

    @Test
    void cutConnectionsLoseAndRepeatNothing() {
        FaultyProxy proxy = nodes.closeLater(FaultyProxy.to(server.port()));
        Node node = nodes.start(settings, server.newConnectionFactory(proxy));
        ListSink sink = new ListSink(node.redis(), namespace);
        BatchWriter<Integer> writer = node.buffer().writer("Writing", sink);

        for (int round = 0; round < 3; round++) {
            int faults = proxy.faults();
            proxy.dropReplyTo("$4\r\n" + (1012 + 100 * round));
            range(1000 + 100 * round, 1100 + 100 * round).forEach(writer::append);
            eventually().until(() -> proxy.faults() > faults && writer.size() == 0);
        }

        assertThat(sink.stored(server)).isEqualTo(range(1000, 1300));
    }

    @Test
    void guardStaysShortAndMayBeLost() {
        Node node = nodes.start(settings, server.connectionFactory());
        ListSink sink = new ListSink(node.redis(), namespace);
        BatchWriter<Integer> writer = node.buffer().writer("Writing", sink);
        range(0, 500).forEach(writer::append);
        writer.flush().join();

        assertThat(server.template().<String, String>opsForHash().values(sink.guard()))
                .singleElement()
                .asString()
                .matches("\\d{3} \\d{10} 49\\d before");

        server.template().delete(sink.guard());
        range(500, 600).forEach(writer::append);
        writer.flush().join();
        assertThat(sink.stored(server)).isEqualTo(range(0, 600));
    }

    @Test
    void copiesOfAStoppedProcessShareTheIdOfItsUnsentWritesAndNoOther() {
        Node node = nodes.start(settings.flushInterval(Duration.ofHours(1)), server.connectionFactory());
        List<Batch<Integer>> sent = new CopyOnWriteArrayList<>();
        BatchWriter<Integer> writer = node.buffer().writer("Writing", new ListSink(node.redis(), namespace) {
            @Override
            public CompletableFuture<?> send(Batch<Integer> batch) {
                return super.send(batch).thenRun(() -> sent.add(batch));
            }
        });
        writer.add(1);
        writer.flush().join();
        node.redis().close();
        writer.add(2);

        node.stop();
        node.start(List.of());
        writer.add(3);
        writer.flush().join();

        assertThat(sent).extracting(Batch::entries).containsExactly(List.of(1), List.of(2), List.of(3));
        assertThat(sent.get(1).writer()).isEqualTo(sent.get(0).writer());
        assertThat(sent.get(2).writer()).isNotEqualTo(sent.get(0).writer());
    }

    @Test
    void theRepeatOfABatchThatFailedMidwayFailsTooAndChangesNothing() {
        Node node = nodes.start(settings, server.connectionFactory());
        ListSink sink = new ListSink(node.redis(), namespace);
        Batch<Integer> batch = new Batch<>("writer", 1, List.of(1));
        server.template().opsForValue().set(namespace + ":{numbers}:list", "not a list");
        assertThatThrownBy(sink.send(batch)::join).hasMessageContaining("WRONGTYPE");
        server.template().delete(namespace + ":{numbers}:list");

        assertThatThrownBy(sink.send(batch.asRetry())::join).hasMessageContaining("failed midway");

        sink.send(new Batch<>("writer", 2, List.of(2))).join();
        assertThat(sink.stored(server)).containsExactly(2);
    }
}
