package io.github.rankcache.cache.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Json;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Threads;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.nio.charset.StandardCharsets;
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
 * connection, so local copies are trusted only while something keeps arriving: when the channel is quiet, this sends a
 * message of its own.
 */
final class ChangeFeed {
    private static final Log log = LogFactory.getLog(ChangeFeed.class);
    private static final Script PUBLISH = Script.load(ChangeFeed.class, "publish.lua");
    private static final Duration BEAT = Duration.ofMillis(500);

    private final Node node;
    private final String channel;
    private final Names<Cache> caches;

    /** A subscription holds a thread, and ending one on a dead connection holds two until the driver gives up. */
    private final Executor threads = Threads.bounded("subscription", 16);

    private volatile @Nullable Listener current;

    ChangeFeed(Node node, Names<Cache> caches) {
        this.node = node;
        this.channel = Keys.channel(node.settings().namespace());
        this.caches = caches;
    }

    static CompletableFuture<Reply> publish(Redis redis, String channel, String message) {
        return redis.submit(PUBLISH.command().key(channel).arg(channel).arg(message));
    }

    /** The result is complete once the first attempt to subscribe has ended, or taken the timeout. */
    CompletableFuture<Void> start() {
        return node.jobs()
                .every("Listening for changed keys", BEAT, this::check)
                .firstRun();
    }

    private void check() {
        Listener listener = current;
        if (listener != null && (node.redis().isAway() || listener.isBroken())) {
            var unused = hangUp();
            listener = null;
        }
        if (listener == null) {
            node.redis().checkPresent();
            Listener fresh = new Listener();
            current = fresh;
            threads.execute(fresh::listen);
            node.redis().deadline().await(fresh.subscribed);
        } else if (listener.silence().compareTo(BEAT) > 0) {
            Futures.join(publish(node.redis(), channel, "[]"));
        }
    }

    void stop() {
        try {
            node.redis().deadline().await(hangUp());
        } catch (RankCacheException e) {
            log.debug("Could not unsubscribe", e);
        }
    }

    private synchronized CompletableFuture<Void> hangUp() {
        Listener listener = current;
        current = null;
        caches.values().forEach(cache -> cache.local().setListening(false));
        if (listener == null) {
            return CompletableFuture.completedFuture(null);
        }
        threads.execute(listener::unsubscribe);
        return listener.closed;
    }

    private synchronized void setListening(Listener from, boolean listening) {
        if (from.equals(current)) {
            caches.values().forEach(cache -> cache.local().setListening(listening));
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
            try (RedisConnection open = node.redis().connectionFactory().getConnection()) {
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
            return failed || silence().compareTo(node.settings().timeout().plus(BEAT.multipliedBy(3))) > 0;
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
                Cache cache = words.isEmpty() ? null : caches.find(words.get(0));
                if (cache != null && words.size() == 1) {
                    cache.local().dropAll();
                } else if (cache != null) {
                    cache.local().drop(new CacheKey(words.subList(1, words.size())));
                }
            } catch (RuntimeException e) {
                log.debug("Dropping all local copies after a message that cannot be read", e);
                caches.values().forEach(cache -> cache.local().dropAll());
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
