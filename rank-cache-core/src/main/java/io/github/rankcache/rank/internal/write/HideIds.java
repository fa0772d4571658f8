package io.github.rankcache.rank.internal.write;

import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.rank.internal.layout.BoardKeys;
import io.github.rankcache.rank.internal.layout.Layout;
import io.github.rankcache.rank.internal.layout.LayoutSnapshot;
import io.github.rankcache.rank.internal.layout.LayoutStore;
import io.github.rankcache.rank.internal.layout.ScriptCall;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Sends hides and shows to {@code hide.lua}. A board's first hide changes its layout, so that every node sends smaller
 * batches of points from then on.
 */
public record HideIds(Redis redis, LayoutStore layouts, BoardKeys keys) {

    /** The most changes for one script. */
    public static final int AT_ONCE = 150;

    private static final Script SCRIPT = Script.load(HideIds.class, "hide.lua");

    CompletableFuture<Reply> change(Batch<BoardWrite.Visibility> batch) {
        return change(batch.entries(), Map.of("writer", batch.writer(), "sequence", batch.sequence()));
    }

    /** Makes changes that may be repeated, and gives the number of ids that were hidden or shown. */
    public CompletableFuture<Long> change(List<BoardWrite.Visibility> changes) {
        return change(changes, Map.of()).thenApply(reply -> reply.whole(1));
    }

    private CompletableFuture<Reply> change(List<BoardWrite.Visibility> changes, Map<String, ?> sender) {
        boolean hides = changes.stream().anyMatch(change -> change.to() != Mark.SHOWN);
        return layouts.run(snapshot -> hides && snapshot.layout().hiding() == Layout.Hiding.OFF
                ? layouts.updateAsync(HideIds::turnOn).thenCompose(updated -> send(updated, changes, sender))
                : send(snapshot, changes, sender));
    }

    private static Layout turnOn(LayoutSnapshot stored) {
        Layout layout = stored.layout();
        return layout.hiding() == Layout.Hiding.OFF ? layout.withHiding(Layout.Hiding.ON) : layout;
    }

    private CompletableFuture<Reply> send(
            LayoutSnapshot snapshot, List<BoardWrite.Visibility> changes, Map<String, ?> sender) {
        ScriptCall call = layouts.call(SCRIPT, snapshot, keys.writers());
        for (BoardWrite.Visibility change : changes) {
            String from = change.from().stream().map(Mark::text).collect(Collectors.joining(","));
            call.append(List.of(change.id(), from, change.to().text()));
        }
        return redis.submit(call.with(sender));
    }
}
