package io.github.rankcache.internal.redis;

import cn.hutool.core.exceptions.ExceptionUtil;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Timer;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.internal.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Runs commands on the host's connection factory, within our own timeout and outside the host's Redis transactions.
 *
 * <p>A command that fails may still have run, and a driver may send one twice, so every script must be safe to repeat.
 * When one gets no answer, Redis counts as away: all others fail at once until a probe succeeds. No command is sent
 * before the server has passed its {@linkplain ServerCheck check}, which is repeated after each outage.
 */
public final class Redis {
    private static final Script MGET = Script.load(Redis.class, "mget.lua");

    private final Transport transport;
    private final Duration timeout;
    private final Timer timer;
    private final InFlight inFlight;
    private final ServerCheck server;
    private final Availability availability;

    /** Completes, however the check ends, after a failure has been recorded as an outage. */
    private final AtomicReference<@Nullable CompletableFuture<Void>> firstCheck = new AtomicReference<>();

    private volatile boolean splitsMget;
    private volatile boolean closed;

    private static final class AwayException extends RedisUnavailableException {
        private static final long serialVersionUID = 1L;

        AwayException(Throwable cause) {
            super("Redis is away: " + Text.reason(cause), cause instanceof InvalidSettingException ? null : cause);
        }
    }

    public Redis(Transport transport, NodeSettings settings, Timer timer) {
        this.transport = transport;
        this.timeout = settings.timeout();
        this.timer = timer;
        this.inFlight = new InFlight(timeout, timer);
        this.server = new ServerCheck(settings, transport.hasOneEndpoint(), this::sendUnchecked);
        this.availability = new Availability(transport, timer);
    }

    /** Tells whether a failure comes from Redis being away, which has been logged already. */
    public static boolean isOutage(Throwable failure) {
        return ExceptionUtil.getThrowableList(failure).stream().anyMatch(AwayException.class::isInstance);
    }

    /**
     * Reports a call's failure, unless it comes from an outage, which has its own line in the log. A call can run out
     * of time before its last command does, so the report of a timeout waits to see whether an outage follows.
     */
    public void unlessOutage(Throwable failure, Runnable report) {
        if (isOutage(failure)) {
            return;
        }
        if (ExceptionUtil.getRootCause(failure) instanceof TimeoutException) {
            availability.afterNoOutage(timeout.multipliedBy(2), report);
        } else {
            report.run();
        }
    }

    /** Tells whether a working Redis refused a command, as it refuses writes when it is out of memory. */
    public static boolean isRefusal(Throwable failure) {
        return RedisError.of(failure) != RedisError.UNREACHABLE && !isOutage(failure);
    }

    /** Tells whether Redis refused a command that it would refuse again, however often it came. */
    public static boolean isFinal(Throwable failure) {
        return RedisError.of(failure) == RedisError.NEVER && !isOutage(failure);
    }

    /** Tells whether Redis lacked the memory for a command, or the {@link Headroom} for background work. */
    public static boolean isFull(Throwable failure) {
        return RedisError.of(failure) == RedisError.FULL;
    }

    /**
     * Sends a command without blocking. The result arrives or fails within about the timeout. The failure is a
     * {@link RedisUnavailableException} if a retry can help, and otherwise a {@link RankCacheException}.
     */
    public CompletableFuture<Reply> submit(Command command) {
        Throwable away = whyAway();
        if (away != null) {
            return CompletableFuture.failedFuture(new AwayException(away));
        }
        return splitsMget && command.script() == null ? mgetBySlot(command) : send(command);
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
        return availability.cause() != null;
    }

    /** Says why Redis counts as away, if it does. */
    public Optional<String> awayBecause() {
        return Optional.ofNullable(availability.cause()).map(Text::reason);
    }

    /** Throws at once if Redis is known to be away. */
    public void checkPresent() {
        Throwable away = whyAway();
        if (away != null) {
            throw new AwayException(away);
        }
    }

    /**
     * Tells, without I/O, whether one script may touch keys of different slots. Ask each time: the answer changes to
     * false, for good, when a single endpoint turns out to lead to a sharded Redis.
     */
    public boolean isSingleServer() {
        return server.isSingleServer();
    }

    Timer timer() {
        return timer;
    }

    /** For subscriptions, which need a connection of their own. */
    public RedisConnectionFactory connectionFactory() {
        return transport.connectionFactory();
    }

    private @Nullable Throwable whyAway() {
        return closed ? stopped() : availability.cause();
    }

    private static Throwable stopped() {
        return new IllegalStateException("rank-cache has been stopped");
    }

    private CompletableFuture<Reply> send(Command command) {
        CompletableFuture<Reply> result = new CompletableFuture<>();
        CompletableFuture<Reply> reply = inFlight.expectReply();
        Futures.whenDone(reply, result::complete, failure -> failed(command, failure, result));
        CompletableFuture<Void> check = firstCheck();
        if (check.isDone()) {
            sendIfPresent(command, reply);
        } else {
            Futures.whenDone(check, done -> sendIfPresent(command, reply), reply::completeExceptionally);
        }
        return result;
    }

    private void sendIfPresent(Command command, CompletableFuture<Reply> reply) {
        Throwable away = whyAway();
        if (away != null) {
            reply.completeExceptionally(new AwayException(away));
        } else if (command.script() == null && transport.mayReadReplicas()) {
            Command onPrimary = MGET.command();
            command.encodedKeys().forEach(onPrimary::key);
            transport.send(onPrimary, reply);
        } else {
            transport.send(command, reply);
        }
    }

    private CompletableFuture<Reply> sendUnchecked(Command command) {
        if (closed) {
            return CompletableFuture.failedFuture(stopped());
        }
        CompletableFuture<Reply> reply = inFlight.expectReply();
        if (isAway()) {
            transport.probe(command, reply);
        } else {
            transport.send(command, reply);
        }
        return reply;
    }

    private void failed(Command command, Throwable failure, CompletableFuture<Reply> result) {
        RedisError error = RedisError.of(failure);
        if (failure instanceof AwayException) {
            result.completeExceptionally(failure);
        } else if (error == RedisError.UNREACHABLE) {
            lost(failure, command.encodedKeys().get(0));
            result.completeExceptionally(new AwayException(failure));
        } else if (error == RedisError.CROSS_SLOT && command.script() == null && spansSlots(command)) {
            // Not known from the check, since many proxies take an MGET across slots although they take no such script.
            splitsMget = true;
            Futures.whenDone(mgetBySlot(command), result::complete, result::completeExceptionally);
        } else {
            if (error == RedisError.CROSS_SLOT) {
                server.foundSharded();
            } else if (error == RedisError.READ_ONLY) {
                availability.reachedReplica();
            }
            String message = "Redis refused a command: " + Text.reason(failure);
            result.completeExceptionally(
                    error == RedisError.REJECTED || error == RedisError.NEVER
                            ? new RankCacheException(message, failure)
                            : new RedisUnavailableException(message, failure));
        }
    }

    /** The probe uses the failed command's key, so that on a Cluster it goes to the server that failed. */
    private void lost(Throwable cause, byte[] key) {
        availability.lost(cause, () -> server.run(key));
    }

    private static boolean spansSlots(Command command) {
        return positionsBySlot(command).size() > 1;
    }

    private static Map<Integer, List<Integer>> positionsBySlot(Command command) {
        Map<Integer, List<Integer>> slots = new HashMap<>();
        for (int i = 0; i < command.keyCount(); i++) {
            int slot = ClusterSlotHashUtil.calculateSlot(command.encodedKeys().get(i));
            slots.computeIfAbsent(slot, unused -> new ArrayList<>()).add(i);
        }
        return slots;
    }

    private CompletableFuture<Reply> mgetBySlot(Command command) {
        @Nullable Object[] values = new Object[command.keyCount()];
        List<CompletableFuture<Void>> parts = new ArrayList<>();
        for (List<Integer> positions : positionsBySlot(command).values()) {
            Command part = new Command(null);
            positions.forEach(position -> part.key(command.encodedKeys().get(position)));
            parts.add(send(part).thenAccept(reply -> {
                for (int i = 0; i < positions.size(); i++) {
                    values[positions.get(i)] = reply.bytesOrNull(i);
                }
            }));
        }
        return Futures.all(parts).thenApply(done -> new Reply(Arrays.asList(values)));
    }

    private CompletableFuture<Void> firstCheck() {
        CompletableFuture<Void> known = firstCheck.get();
        if (known != null) {
            return known;
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        if (!firstCheck.compareAndSet(null, done)) {
            return firstCheck();
        }
        byte[] key = server.key(0);
        Futures.whenDone(server.run(key), done::complete, failure -> {
            lost(failure, key);
            done.complete(null);
        });
        return done;
    }

    /**
     * Connects and checks the server. A server that does not answer starts an outage.
     *
     * @param wait how long to wait for the connection
     * @throws InvalidSettingException if the server answers, and lacks something that we need
     */
    public void open(Duration wait) {
        closed = false;
        availability.start();
        CompletableFuture<?> connection = transport.connect();
        boolean connected = Deadline.after(wait).awaitQuietly(connection) && !connection.isCompletedExceptionally();
        Futures.join(firstCheck());
        if (connected && availability.cause() instanceof TimeoutException) {
            // A cold JVM can be too slow for its first command.
            awaitReturn();
        }
        if (availability.cause() instanceof InvalidSettingException unsuitable) {
            throw unsuitable;
        }
    }

    /** Gives an absent Redis one timeout to return. */
    public void awaitReturn() {
        if (!(availability.cause() instanceof InvalidSettingException)) {
            deadline().awaitQuietly(availability.whenBack());
        }
    }

    /** Fails the commands in flight, and all later ones until it is opened again, and gives the connection back. */
    public void close() {
        closed = true;
        availability.stop();
        inFlight.failAll(stopped());
        firstCheck.set(null);
        transport.release();
    }

    public boolean isClosed() {
        return closed;
    }
}
