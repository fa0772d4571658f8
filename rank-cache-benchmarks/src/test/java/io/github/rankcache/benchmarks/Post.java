package io.github.rankcache.benchmarks;

/** A row for a cache. */
public record Post(long id, String title, String author, int comments, String summary) {
    static Post of(long id) {
        return new Post(
                id,
                "Post number " + id,
                "desk-" + id % 50,
                (int) (id % 97),
                "A summary of about the length that a list page shows under a title.");
    }
}
