package io.github.rankcache.internal.redis;

import cn.hutool.core.exceptions.ExceptionUtil;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Timer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/**
 * Runs commands on the host's connection factory, within our own timeout and outside the host's Redis transactions.
 *
 * <p>A command that fails may still have run, and a driver may send one twice, so every script must be safe to repeat.
 * Once one gets no answer, Redis counts as away: all others fail at once, until a probe of the same key is answered.
 */
public final class Redis {
    private static final Log log = LogFactory.getLog(Redis.class);
    private static final boolean LETTUCE =
            ClassUtils.isPresent("io.lettuce.core.RedisClient", Redis.class.getClassLoader());
    private static final boolean JEDIS =
            ClassUtils.isPresent("redis.clients.jedis.Jedis", Redis.class.getClassLoader());
    private static final Duration FIRST_PROBE_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PROBE_PAUSE = Duration.ofSeconds(1);

    private final RedisConnectionFactory factory;
    private final Transport transport;
    private final Duration timeout;
    private final Timer timer;
    private final Set<Sent> inFlight = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean watching = new AtomicBoolean();
    private final AtomicReference<@Nullable Outage> outage = new AtomicReference<>();
    private volatile boolean closed;

    private record Sent(CompletableFuture<Reply> reply, Deadline deadline) {}

    private record Outage(Throwable cause, CompletableFuture<Void> over) {}

    private static final class AwayException extends RankCacheException {
        private static final long serialVersionUID = 1L;

        AwayException(Throwable cause) {
            super("Redis is away: " + reason(cause), cause);
        }
    }

    public Redis(RedisConnectionFactory factory, Duration timeout, Timer timer) {
        this.factory = factory;
        this.transport = LETTUCE && factory instanceof LettuceConnectionFactory lettuce
                ? new LettuceTransport(lettuce)
                : new BlockingTransport(
                        factory,
                        JEDIS && factory instanceof JedisConnectionFactory jedis && jedis.isRedisClusterAware());
        this.timeout = timeout;
        this.timer = timer;
    }

    /** Tells whether a failure comes from Redis being away, which has been logged already. */
    public static boolean isOutage(Throwable failure) {
        return ExceptionUtil.getThrowableList(failure).stream().anyMatch(AwayException.class::isInstance);
    }

    /** Tells whether a working Redis refused a command, as it refuses writes when it is out of memory. */
    public static boolean isRefusal(Throwable failure) {
        return Failures.isRefusal(failure) && !isOutage(failure);
    }

    /**
     * Sends a command without blocking. The result arrives, or fails with a {@link RankCacheException}, at about the
     * timeout at the latest.
     */
    public CompletableFuture<Reply> submit(Command command) {
        Outage current = outage.get();
        if (current != null) {
            return CompletableFuture.failedFuture(new AwayException(current.cause()));
        }
        CompletableFuture<Reply> result = new CompletableFuture<>();
        Futures.whenDone(
                send(command), result::complete, failure -> result.completeExceptionally(explain(command, failure)));
        return result;
    }

    public Reply call(Command command) {
        return Futures.join(submit(command));
    }

    /**
     * Sends commands, in any slots, at once, and waits for all. They share one timeout, so send at most a few thousand.
     */
    public List<Reply> callAll(List<Command> commands) {
        return commands.stream().map(this::submit).toList().stream()
                .map(Futures::join)
                .toList();
    }

    /** Starts the clock on one call of the API. */
    public Deadline deadline() {
        return Deadline.after(timeout);
    }

    public boolean isAway() {
        return outage.get() != null;
    }

    /** Says why Redis counts as away, if it does. */
    public Optional<String> awayBecause() {
        return Optional.ofNullable(outage.get()).map(current -> reason(current.cause()));
    }

    /** Throws at once if Redis is known to be away. */
    public void checkPresent() {
        Outage current = outage.get();
        if (current != null) {
            throw new AwayException(current.cause());
        }
    }

    /**
     * Tells, without I/O, whether one script may touch keys of different hash tags. An unknown factory is assumed not
     * to allow it.
     */
    public boolean isSingleServer() {
        if (LETTUCE && factory instanceof LettuceConnectionFactory lettuce) {
            return !lettuce.isClusterAware();
        }
        return JEDIS && factory instanceof JedisConnectionFactory jedis && !jedis.isRedisClusterAware();
    }

    /** For subscriptions, which need a connection of their own. */
    public RedisConnectionFactory connectionFactory() {
        return factory;
    }

    private CompletableFuture<Reply> send(Command command) {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        Sent sent = new Sent(reply, Deadline.after(timeout.minus(tick())));
        inFlight.add(sent);
        Futures.whenDone(reply, value -> inFlight.remove(sent), failure -> inFlight.remove(sent));
        watch();
        transport.send(command, reply);
        return reply;
    }

    private Duration tick() {
        return timeout.dividedBy(20);
    }

    /** One periodic check serves all commands; a timer for each would wake the timer thread on every call. */
    private void watch() {
        if (!watching.get() && watching.compareAndSet(false, true)) {
            timer.after(tick(), () -> {
                watching.set(false);
                inFlight.forEach(sent -> {
                    if (sent.deadline().hasPassed()) {
                        sent.reply()
                                .completeExceptionally(
                                        new TimeoutException("no answer within " + timeout.toMillis() + " ms"));
                    }
                });
                if (!inFlight.isEmpty()) {
                    watch();
                }
            });
        }
    }

    private RankCacheException explain(Command command, Throwable failure) {
        if (Failures.isRefusal(failure)) {
            return new RankCacheException("Redis refused a command: " + reason(failure), failure);
        }
        Outage begun = new Outage(failure, new CompletableFuture<>());
        if (!closed && outage.compareAndSet(null, begun)) {
            log.warn("Redis is away (" + reason(failure)
                    + "). Writes stay buffered and reads fall back until it returns.");
            Command probe = new Command(null);
            probe.keys.add(command.keys.get(0));
            probe(begun, probe, FIRST_PROBE_PAUSE);
        }
        return new AwayException(failure);
    }

    private void probe(Outage current, Command probe, Duration pause) {
        Consumer<Reply> back = reply -> {
            if (outage.compareAndSet(current, null)) {
                log.info("Redis is back");
            }
            current.over().complete(null);
        };
        Futures.whenDone(send(probe), back, failure -> {
            if (Failures.isRefusal(failure)) {
                back.accept(new Reply(List.of()));
                return;
            }
            timer.after(pause, () -> {
                if (current.equals(outage.get())) {
                    transport.reconnect();
                    probe(current, probe, Collections.min(List.of(pause.multipliedBy(2), LONGEST_PROBE_PAUSE)));
                }
            });
        });
    }

    private static String reason(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }

    /** Connects ahead of the first command. A failure is left for that command to report. */
    public void open(Duration wait) {
        closed = false;
        try {
            Deadline.after(wait).await(transport.connect());
        } catch (RankCacheException e) {
            log.debug("Could not connect to Redis", e);
        }
    }

    /** Gives an absent Redis one timeout to return. */
    public void awaitReturn() {
        Outage current = outage.get();
        try {
            if (current != null) {
                deadline().await(current.over());
            }
        } catch (RankCacheException e) {
            log.debug("Redis is still away", e);
        }
    }

    /** Stops probing, and gives the connection back. */
    public void close() {
        closed = true;
        outage.set(null);
        transport.release();
    }

    public boolean isClosed() {
        return closed;
    }
}
