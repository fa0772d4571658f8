package io.github.rankcache.benchmarks;

import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The row that every cache holds. */
public record Post(long id, String title, String author, int comments, String summary) {
    static Post of(long id) {
        return new Post(
                id,
                "Post number " + id,
                "desk-" + id % 50,
                (int) (id % 97),
                "A summary of about the length that a list page shows under a title.");
    }

    static Stream<Post> first(int count) {
        return LongStream.range(0, count).mapToObj(Post::of);
    }
}
