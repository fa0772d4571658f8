package io.github.rankcache.cache.internal.local;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.internal.keys.CacheKeys;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Threads;
import io.github.rankcache.internal.job.ExclusiveJob;
import io.github.rankcache.internal.job.Jobs;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.internal.support.Json;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.Subscription;
import org.springframework.data.redis.connection.SubscriptionListener;

/**
 * One node's subscription to changed keys. Redis delivers a message at most once, and a driver may not notice a dead
 * connection. So while this node has local copies and the channel is quiet, it publishes a heartbeat, and it drops all
 * copies if that does not come back.
 */
public final class ChangeFeed {
    private static final Log log = LogFactory.getLog(ChangeFeed.class);
    private static final Script PUBLISH = Script.load(ChangeFeed.class, "publish.lua");
    private static final Duration BEAT = Duration.ofMillis(500);

    private final Redis redis;
    private final String channel;
    private final Duration timeout;
    private final Names<LocalCopies> caches;
    private final ExclusiveJob job;

    /** A subscription holds a thread, and ending one on a dead connection holds two until the driver gives up. */
    private final Executor threads;

    private volatile @Nullable Listener current;

    public ChangeFeed(
            Names<LocalCopies> caches, Redis redis, NodeSettings settings, Jobs jobs, Threads threads, Clock clock) {
        this.redis = redis;
        this.channel = CacheKeys.channel(settings.namespace());
        this.timeout = settings.timeout();
        this.caches = caches;
        this.threads = threads.bounded("subscription", 16);
        this.job = jobs.local("Listening for changed keys", new Activity(clock), run -> check())
                .neverPaused();
    }

    public static CompletableFuture<Reply> publish(Redis redis, String channel, List<String> messages) {
        return redis.submit(PUBLISH.command().key(channel).arg(channel).args(messages));
    }

    /** The result is complete once the first attempt to subscribe has ended, or taken the timeout. */
    public CompletableFuture<Void> start() {
        return job.start(BEAT);
    }

    private boolean check() {
        Listener listener = current;
        if (listener != null && caches.values().stream().noneMatch(LocalCopies::isInUse)) {
            // With no copies to protect, silence does no harm, and needs no heartbeat.
            listener.lastHeard = System.nanoTime();
        }
        if (listener != null && (redis.isAway() || listener.isBroken())) {
            var unused = hangUp();
            listener = null;
        }
        if (listener == null) {
            redis.checkPresent();
            Listener fresh = new Listener();
            current = fresh;
            threads.execute(fresh::listen);
            redis.deadline().await(fresh.subscribed);
        } else if (listener.silence().compareTo(BEAT) > 0) {
            Futures.join(publish(redis, channel, List.of("[]")));
        }
        return true;
    }

    public void stop() {
        try {
            redis.deadline().await(hangUp());
        } catch (RankCacheException e) {
            log.debug("Could not unsubscribe", e);
        }
    }

    private synchronized CompletableFuture<Void> hangUp() {
        Listener listener = current;
        current = null;
        caches.values().forEach(cache -> cache.setListening(false));
        if (listener == null) {
            return CompletableFuture.completedFuture(null);
        }
        threads.execute(listener::unsubscribe);
        return listener.closed;
    }

    private synchronized void setListening(Listener from, boolean listening) {
        if (from.equals(current)) {
            caches.values().forEach(cache -> cache.setListening(listening));
        }
    }

    private final class Listener implements MessageListener, SubscriptionListener {
        final CompletableFuture<Void> subscribed = new CompletableFuture<>();
        final CompletableFuture<Void> closed = new CompletableFuture<>();
        private final CompletableFuture<Void> unsubscribed = new CompletableFuture<>();
        private volatile @Nullable RedisConnection connection;
        private volatile long lastHeard = System.nanoTime();
        private volatile boolean failed;

        /** Owns the connection from start to end, so that it never goes back to a pool while it is being read. */
        void listen() {
            if (!equals(current)) {
                closed.complete(null);
                return;
            }
            try (RedisConnection open = redis.connectionFactory().getConnection()) {
                connection = open;
                open.subscribe(this, channel.getBytes(StandardCharsets.UTF_8));
                unsubscribed.join();
            } catch (RuntimeException e) {
                failed = true;
                setListening(this, false);
                subscribed.completeExceptionally(e);
            } finally {
                closed.complete(null);
            }
        }

        Duration silence() {
            return Duration.ofNanos(System.nanoTime() - lastHeard);
        }

        boolean isBroken() {
            return failed || silence().compareTo(timeout.plus(BEAT.multipliedBy(3))) > 0;
        }

        /** Also called when Lettuce has reconnected by itself. */
        @Override
        public void onChannelSubscribed(byte[] name, long count) {
            lastHeard = System.nanoTime();
            setListening(this, true);
            subscribed.complete(null);
            if (!equals(current)) {
                threads.execute(this::unsubscribe);
            }
        }

        @Override
        public void onMessage(Message message, byte @Nullable [] pattern) {
            lastHeard = System.nanoTime();
            try {
                List<String> words = List.of(Json.MAPPER.readValue(message.getBody(), String[].class));
                LocalCopies cache = words.isEmpty() ? null : caches.find(words.get(0));
                if (cache != null && words.size() == 1) {
                    cache.dropAll();
                } else if (cache != null) {
                    cache.drop(new CacheKey(words.subList(1, words.size())));
                }
            } catch (RuntimeException e) {
                log.debug("Dropping all local copies after a message that cannot be read", e);
                caches.values().forEach(LocalCopies::dropAll);
            }
        }

        void unsubscribe() {
            try {
                RedisConnection open = connection;
                Subscription subscription = open == null || closed.isDone() ? null : open.getSubscription();
                if (subscription != null) {
                    subscription.close();
                }
            } catch (RuntimeException e) {
                log.debug("Could not end a subscription", e);
            } finally {
                unsubscribed.complete(null);
            }
        }
    }
}
