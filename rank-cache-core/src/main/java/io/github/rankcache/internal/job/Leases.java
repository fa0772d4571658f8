package io.github.rankcache.internal.job;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Timer;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.support.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Leases that one holder at a time has across all nodes, timed by Redis's own clock.
 *
 * <p>They live in 16 hashes, {@code <namespace>:lease:{<n>}}, and not in keys with a TTL, which Redis may evict while
 * they are held. Each has the fields {@code format}, {@code token} (the last one granted) and {@code l:<name>}, whose
 * value is {@code <holder> <expiry in ms> <token>}.
 */
public final class Leases {
    private static final Log log = LogFactory.getLog(Leases.class);
    private static final Script ACQUIRE = Script.load(Leases.class, "acquire-lease.lua");
    private static final Script EXTEND = Script.load(Leases.class, "extend-lease.lua");
    private static final int SHARDS = 16;

    private final Redis redis;
    private final String namespace;
    private final Duration time;
    private final Timer timer;
    private final Set<Held> held = ConcurrentHashMap.newKeySet();

    public Leases(Redis redis, String namespace, Duration time, Timer timer) {
        this.redis = redis;
        this.namespace = namespace;
        this.time = time;
        this.timer = timer;
    }

    /** Takes the lease if it is free. Names start with their feature, such as {@code rank:} or {@code lock:}. */
    public Optional<Held> tryAcquire(String name) {
        String holder = UUID.randomUUID().toString();
        Deadline until = Deadline.after(time);
        redis.checkPresent();
        Reply reply;
        try {
            reply = redis.call(command(ACQUIRE, name, holder, time));
        } catch (RankCacheException e) {
            // It may still be granted, to nobody.
            freeLater(name, holder, Deadline.after(time), e);
            throw e;
        }
        if (reply.size() == 0) {
            return Optional.empty();
        }
        Held lease = new Held(name, holder, reply.whole(0), until);
        held.add(lease);
        lease.renewal.start();
        return Optional.of(lease);
    }

    /** Keeps trying through an outage, until the lease would have run out anyway. */
    private void freeLater(String name, String holder, Deadline runsOut, Throwable failure) {
        if (Redis.isOutage(failure) && !runsOut.hasPassed()) {
            timer.after(time.dividedBy(100), () -> {
                if (!redis.isClosed()) {
                    Futures.whenDone(
                            redis.submit(command(EXTEND, name, holder, Duration.ZERO)),
                            reply -> {},
                            again -> freeLater(name, holder, runsOut, again));
                }
            });
        }
    }

    public void releaseAll() {
        held.forEach(Held::close);
    }

    private Command command(Script script, String name, String holder, Duration lasting) {
        return script.command()
                .key(namespace + ":lease:{" + Math.floorMod(name.hashCode(), SHARDS) + "}")
                .arg("l:" + name)
                .arg(holder)
                .arg(lasting.toMillis());
    }

    /** A granted lease. It renews itself until it is closed or lost, and once lost it stays lost. */
    public final class Held implements AutoCloseable {
        private final String name;
        private final String holder;
        private final long token;
        private final LeaseRenewal renewal = new LeaseRenewal(timer, time, this::renew);
        private volatile Deadline until;
        private volatile boolean lost;

        private Held(String name, String holder, long token, Deadline until) {
            this.name = name;
            this.holder = holder;
            this.token = token;
            this.until = until;
        }

        /** Greater than that of every earlier grant of this name. */
        public long token() {
            return token;
        }

        /**
         * Does no I/O: the time is counted from before the last renewal was sent, so it runs out here before it does in
         * Redis.
         */
        public boolean isHeld() {
            if (until.hasPassed()) {
                lost = true;
            }
            return !lost;
        }

        public void checkHeld() {
            if (!isHeld()) {
                throw new RankCacheException("Lost the lease on " + Text.quote(name));
            }
        }

        private CompletableFuture<?> renew() {
            if (!isHeld()) {
                renewal.stop();
                return CompletableFuture.completedFuture(null);
            }
            Deadline renewed = Deadline.after(time);
            return redis.submit(command(EXTEND, name, holder, time)).thenAccept(reply -> {
                if (reply.whole(0) == 1 && isHeld()) {
                    until = renewed;
                } else {
                    lost = true;
                }
            });
        }

        /** Frees it. Never throws: a lease that Redis is not told about runs out by itself. */
        @Override
        public void close() {
            lost = true;
            if (held.contains(this)) {
                renewal.stop();
                try {
                    redis.call(command(EXTEND, name, holder, Duration.ZERO));
                } catch (RankCacheException e) {
                    log.debug("Could not free a lease", e);
                    freeLater(name, holder, Deadline.after(time), e);
                } finally {
                    // Only now, or shutdown could close the connection before the release is sent.
                    held.remove(this);
                }
            }
        }
    }
}
