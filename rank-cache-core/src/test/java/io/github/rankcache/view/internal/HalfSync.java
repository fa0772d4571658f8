package io.github.rankcache.view.internal;

import io.github.rankcache.internal.Futures;
import io.github.rankcache.view.internal.Site.Running;
import java.time.Duration;
import java.util.Set;

/** The steps of a sync one by one, as a node that dies or stalls between them would take them. */
final class HalfSync {
    private final Shards shards;
    private final Store store;
    private final Claim claim;

    /** Claims the views in the shard of an id. */
    HalfSync(Site site, Running node, String id) {
        node.flush();
        Setup setup = new Setup(node.node(), site.inTable().build());
        this.shards = new Shards(node.node().redis());
        this.store = new TableStore(
                setup, "post", new Sql(node.node().database(site.database.dataSource()), Duration.ofSeconds(20)));
        this.claim = Futures.join(shards.claim(site.keys().shardOf(id), Shards.SCAN_START))
                .claim();
    }

    /** Tells whether SQL took the claim. */
    boolean commit() {
        return store.add(claim).isPresent();
    }

    void acknowledge() {
        shards.acknowledge(claim, Set.of());
    }
}
