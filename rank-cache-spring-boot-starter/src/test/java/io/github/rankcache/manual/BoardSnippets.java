package io.github.rankcache.manual;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Code that the README and the page on boards show. */
final class BoardSnippets {
    record Comment(long postId, Instant createdAt) {}

    private BoardSnippets() {}

    static List<RankEntry> firstScreen(RankService ranks, PreloadRegistry caches, long postId, Comment comment) {
        ranks.board("hot-posts").add(postId, 1, comment.createdAt());
        caches.cache("post", Map.class).refresh(postId);
        List<RankEntry> hot = ranks.board("hot-posts").top(7);
        return hot;
    }

    static List<List<RankEntry>> boards(RankService ranks, Comment comment) {
        Board hot = ranks.board("hot-posts");
        hot.add(comment.postId(), 1, comment.createdAt());

        List<RankEntry> thisWeek = hot.top(7);
        List<RankEntry> allTime = hot.window("all").page(20, 10);
        return List.of(thisWeek, allTime);
    }
}
