package io.github.rankcache.autoconfigure;

import io.github.rankcache.cache.internal.DetailsReader;
import io.github.rankcache.internal.feed.RowLookup;
import io.github.rankcache.rank.internal.definition.DetailsSource;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gives a board the rows of the cache that its {@code details} names. */
record BoardDetails(Supplier<DetailsReader> reader) implements DetailsSource {
    @Override
    public Function<List<String>, Rows> send(List<String> likelyIds) {
        DetailsReader.Pending pending = reader.get().send(likelyIds);
        return ids -> {
            DetailsReader.Rows rows = pending.finish(ids);
            return new Rows(rows.found(), rows.partial());
        };
    }

    @Override
    public RowLookup lookup() {
        return reader.get().lookup().orElseGet(DetailsSource.super::lookup);
    }
}
