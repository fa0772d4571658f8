package io.github.rankcache.autoconfigure;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.time.Duration;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Warns once, as soon as Redis answers, if its eviction policy can remove data that has no other copy. */
final class EvictionCheck {
    private static final Log log = LogFactory.getLog(EvictionCheck.class);
    private static final Script READ = Script.load(EvictionCheck.class, "read-eviction.lua");
    private static final Duration RETRY = Duration.ofSeconds(5);

    private final Node node;
    private volatile boolean done;

    EvictionCheck(Node node) {
        this.node = node;
    }

    void start() {
        node.jobs().every("Reading the eviction policy", RETRY, this::check);
    }

    private void check() {
        if (done) {
            return;
        }
        try {
            Reply reply = node.redis().call(READ.command().key(node.settings().namespace() + ":eviction"));
            done = true;
            if (reply.size() == 2 && reply.text(0).startsWith("allkeys") && reply.whole(1) > 0) {
                log.warn("Redis has maxmemory-policy " + reply.text(0) + ", so when it is full it can remove scores,"
                        + " unsynced views and tasks. Use noeviction or volatile-lru.");
            }
        } catch (RankCacheException e) {
            log.debug("Could not read the eviction policy", e);
        }
    }
}
