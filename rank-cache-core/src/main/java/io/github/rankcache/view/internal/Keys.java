package io.github.rankcache.view.internal;

import io.github.rankcache.internal.Names;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The keys of one counter. An id belongs to the shard {@code floorMod(id.hashCode(), 16)}, whose keys all start with
 * {@code <namespace>:view:{<counter>:<shard>}:}.
 *
 * <ul>
 *   <li>{@code pending}: hash of id to views not yet claimed by a sync. Without a store, these are the totals.
 *   <li>{@code claimed}: hash of id to views in the one batch that is on its way to the store.
 *   <li>{@code before}: hash of id to what a {@code ViewStore} held before that batch.
 *   <li>{@code state}: hash of {@code format}; {@code epoch}, when this history of the shard began; {@code seq} and
 *       {@code last}, the number and token of the last batch that the store took; {@code unsynced} and {@code since},
 *       how many views wait and from when; and {@code claim*}, which describe the open batch. Times are microseconds on
 *       Redis's clock.
 *   <li>{@code writers}: the replay guard.
 *   <li>{@code total:<id>}: the whole count, kept current by every write, or {@code -} for no row. Expires.
 *   <li>{@code seen:<visitor hash>:<id>}: when that visitor's last view was counted, in milliseconds. Expires.
 *   <li>{@code visitors:<id>}: HyperLogLog of visitor hashes.
 * </ul>
 */
final class Keys {
    static final int SHARDS = 16;

    private final String counter;
    private final List<Shard> shards;

    record Shard(int number, String prefix, String state, String pending) {
        String claimed() {
            return prefix + "claimed";
        }

        String before() {
            return prefix + "before";
        }

        String writers() {
            return prefix + "writers";
        }

        String total(String id) {
            return prefix + "total:" + id;
        }

        String seen(String visitor, String id) {
            return prefix + "seen:" + visitor + ":" + id;
        }

        String visitors(String id) {
            return prefix + "visitors:" + id;
        }
    }

    Keys(String namespace, String name) {
        this.counter = Names.canonical(name);
        this.shards = IntStream.range(0, SHARDS)
                .mapToObj(number -> {
                    String prefix = namespace + ":view:{" + counter + ":" + number + "}:";
                    return new Shard(number, prefix, prefix + "state", prefix + "pending");
                })
                .toList();
    }

    static int shardNumber(String id) {
        return Math.floorMod(id.hashCode(), SHARDS);
    }

    Shard shardOf(String id) {
        return shards.get(shardNumber(id));
    }

    List<Shard> shards() {
        return shards;
    }

    String syncLease() {
        return "view:" + counter;
    }
}
