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

/**
 * Sends a batch of hides and shows to {@code hide.lua}. A board's first hide changes its layout, so that every node
 * sends smaller batches of points from then on.
 */
record HideIds(Redis redis, LayoutStore layouts, BoardKeys keys) {
    private static final Script SCRIPT = Script.load(HideIds.class, "hide.lua");

    CompletableFuture<Reply> change(Batch<BoardWrite.Visibility> batch) {
        boolean hides = batch.entries().stream().anyMatch(BoardWrite.Visibility::hidden);
        return layouts.run(snapshot -> hides && snapshot.layout().hiding() == Layout.Hiding.OFF
                ? layouts.updateAsync(HideIds::turnOn).thenCompose(updated -> send(updated, batch))
                : send(snapshot, batch));
    }

    private static Layout turnOn(LayoutSnapshot stored) {
        Layout layout = stored.layout();
        return layout.hiding() == Layout.Hiding.OFF ? layout.withHiding(Layout.Hiding.ON) : layout;
    }

    private CompletableFuture<Reply> send(LayoutSnapshot snapshot, Batch<BoardWrite.Visibility> batch) {
        ScriptCall call = layouts.call(SCRIPT, snapshot, keys.writers());
        batch.entries().forEach(change -> call.append(List.of(change.id(), change.hidden() ? "hide" : "show")));
        return redis.submit(call.with(Map.of("writer", batch.writer(), "sequence", batch.sequence())));
    }
}
