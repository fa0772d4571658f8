package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Part;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** All boards of one node. */
public final class Boards implements Feature {
    /** How long after the cutoff a rebuild lets transactions commit before it asks its source. */
    private static final Duration SETTLE_TIME = Duration.ofMillis(500);

    private final Names<BoardEngine> boards;

    public Boards(Node node, List<BoardDefinition> definitions) {
        this(node, definitions, SETTLE_TIME);
    }

    Boards(Node node, List<BoardDefinition> definitions, Duration settleTime) {
        Map<String, BoardEngine> engines = new LinkedHashMap<>();
        definitions.forEach(definition -> engines.put(definition.name, new BoardEngine(node, definition, settleTime)));
        this.boards = new Names<>("board", engines);
    }

    public RankService service() {
        return new Service(boards);
    }

    /**
     * Adds points that views earned, whatever transaction the thread is in. Never blocks; false means that the buffer
     * was full.
     */
    public boolean offer(String board, String id, double points, Instant at) {
        return boards.get(board)
                .offer(new Write.Points(BoardKeys.ROOT, id, at.getEpochSecond(), Write.Points.checked(points), true));
    }

    BoardEngine engine(String name) {
        return boards.get(name);
    }

    @Override
    public CompletableFuture<Void> start() {
        List<CompletableFuture<?>> starts = boards.values().stream()
                .<CompletableFuture<?>>map(BoardEngine::start)
                .toList();
        CompletableFuture<Void> all = Futures.all(starts);
        starts.forEach(start -> Futures.whenDone(start, ignored -> {}, all::completeExceptionally));
        return all;
    }

    /** The node itself sends what is buffered, after the features that feed boards have stopped. */
    @Override
    public void stop() {}

    @Override
    public List<Part> parts() {
        return List.copyOf(boards.values());
    }

    private record Service(Names<BoardEngine> boards) implements RankService {
        @Override
        public Board board(String name) {
            return boards.get(name).root;
        }

        @Override
        public Set<String> names() {
            return boards.names();
        }

        @Override
        public void flush() {
            Futures.join(Futures.each(boards.values(), BoardEngine::flush));
        }

        @Override
        public long rebuild(String name) {
            return boards.get(name).rebuild();
        }
    }
}
