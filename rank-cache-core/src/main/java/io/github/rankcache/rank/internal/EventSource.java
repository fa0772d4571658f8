package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.RankSource;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a rebuild gets a board's past events. */
interface EventSource {
    /** Hands over the events, as they are read. One that cannot be used comes as null. */
    void read(Instant since, Instant until, Consumer<@Nullable RankEvent> events);

    /** Throws an {@link InvalidSettingException} if the source can be seen to be wrong without reading it. */
    default void check() {}

    static @Nullable EventSource of(Node node, BoardDefinition definition) {
        RankSource source = definition.source;
        if (source != null) {
            return (since, until, events) -> node.inHostRead(() -> {
                try (Stream<RankEvent> stream = source.events(since, until)) {
                    stream.sequential().forEach(events);
                }
                return true;
            });
        }
        String query = definition.query;
        return query == null
                ? null
                : new QueryEvents(
                        node.database(requireNonNull(definition.dataSource)),
                        query,
                        node.settings().zone(),
                        definition.property("query"));
    }
}
