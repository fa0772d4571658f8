package io.github.rankcache.counter.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.counter.internal.daily.DailyTable;
import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.layout.Claim;
import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.counter.internal.layout.Shards;
import io.github.rankcache.counter.internal.source.CounterSql;
import io.github.rankcache.counter.internal.source.Ledger;
import io.github.rankcache.counter.internal.source.RowUpdates;
import io.github.rankcache.counter.internal.source.SyncTarget;
import io.github.rankcache.counter.internal.source.SyncTarget.Taken;
import io.github.rankcache.counter.internal.source.TableStore;
import io.github.rankcache.counter.internal.table.TableTarget;
import io.github.rankcache.counter.internal.table.TableWriter;
import io.github.rankcache.internal.concurrent.StopToken;
import org.jspecify.annotations.Nullable;

/** The three steps of a batch one by one, as a node that dies or stalls between them would take them. */
final class StalledSync {

    private final Shards shards;
    private final SyncTarget target;
    private final Claim claim;
    private @Nullable Taken taken;

    /** Claims what waits in the shard of an id, or takes up the claim that is open there. */
    StalledSync(Site site, Running node, String id) {
        this(site, node, id, site.inTable());
    }

    StalledSync(Site site, Running node, String id, TestCounter counter) {
        node.send();
        CounterDefinition definition = counter.build();
        CounterSql sql = new CounterSql(node.node().database(definition.dataSource()), Site.PATIENCE);
        Ledger ledger = new Ledger(definition, site.settings.namespace(), sql);
        TableStore store = new TableStore(definition, "post", ledger);
        DailyTable daily = definition.dailyTable() == null ? null : new DailyTable(definition, store, sql);
        RowUpdates updates =
                new RowUpdates(sql, node.node().timer(), node.node().jobs());
        this.shards = new Shards(node.node().redis());
        this.target = new TableTarget(store, new TableWriter(definition, store, updates, daily), ledger, shards);
        target.prepare(StopToken.NEVER);
        Shard shard = site.keys().shardOf(id);
        this.claim = shards.claim(
                        shard, shards.pendingIds(shard, Shards.SCAN_START).ids())
                .orElseThrow();
    }

    /** Tells whether SQL took the claim. */
    boolean commit() {
        if (target.add(claim, StopToken.NEVER) instanceof Taken now) {
            taken = now;
            return true;
        }
        return false;
    }

    void acknowledge() {
        shards.acknowledge(claim.shard(), requireNonNull(taken).token(), taken.withoutRow(), false);
    }
}
