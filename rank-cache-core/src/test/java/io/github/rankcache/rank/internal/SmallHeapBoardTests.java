package io.github.rankcache.rank.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.internal.definition.BoardDefinition;
import io.github.rankcache.rank.internal.definition.DetailsSource;
import io.github.rankcache.testing.ChildJvm;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestRedis;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.transaction.support.TransactionOperations;

/** Reads and rebuilds that would need several times the heap if anything kept what passed through it. */
@Tag("full")
class SmallHeapBoardTests {
    private static final String DONE = "Survived with ";

    @Test
    void everNewOffsetsAndScopesAndARebuildOfLongIdsFitASmallHeap() {
        try (TestRedis redis = TestRedis.start(RedisStack.configured().with(RedisStack.Topology.STANDALONE));
                ChildJvm jvm = ChildJvm.start(
                        List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"),
                        Reader.class,
                        Integer.toString(redis.port()))) {
            assertThat(jvm.awaitLine(DONE)).endsWith(DONE + "40000 ids");
        }
    }

    static final class Reader {
        private Reader() {}

        public static void main(String[] port) {
            LettuceConnectionFactory redis = new LettuceConnectionFactory("127.0.0.1", Integer.parseInt(port[0]));
            redis.start();
            String padding = "热".repeat(500);
            BoardDefinition definition = new BoardBuilder("all")
                    .rollUp(true)
                    .source((since, until) -> IntStream.range(0, 40_000)
                            .mapToObj(id -> new RankEvent(padding + id, 1, Instant.EPOCH, padding + id % 500)))
                    .details(likely -> ids -> new DetailsSource.Rows(
                            ids.stream().collect(Collectors.toMap(id -> id, id -> Map.of("body", "x".repeat(8000)))),
                            false))
                    .build();
            NodeSettings settings = NodeSettings.builder("small")
                    .timeout(Duration.ofSeconds(20))
                    .build();
            Node node = new Node(settings, redis, Clock.systemUTC(), TransactionOperations.withoutTransaction());
            Boards boards = new Boards(node, List.of(definition));
            node.start(List.of(boards));
            Board board = boards.service().board("hot");
            for (int i = 0; i < 200; i++) {
                board.page(i, 30);
                board.scope(padding + i).top(30);
            }
            System.out.println(DONE + board.size() + " ids");
            node.stop();
        }
    }
}
