package io.github.rankcache.internal.redis;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.internal.support.Text;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, without writing, what the server is: whether it has the commands that we need, whether it is sharded, and
 * whether it may evict our data.
 */
final class ServerCheck {
    private static final Log log = LogFactory.getLog(ServerCheck.class);
    private static final Script CHECK = Script.load(ServerCheck.class, "check-server.lua");
    private static final Script TOUCH = Script.load(ServerCheck.class, "touch-keys.lua");
    private static final Pattern NO_SCRIPTS = Pattern.compile("(?i)unknown command|'eval|command eval");

    /** Some proxies object only when keys are on different shards, so two slots would not be enough. */
    private static final int SLOTS_TO_TRY = 16;

    private final String namespace;
    private final Function<Command, CompletableFuture<Reply>> send;
    private final boolean allowEviction;
    private volatile boolean singleServer;

    ServerCheck(NodeSettings settings, boolean oneEndpoint, Function<Command, CompletableFuture<Reply>> send) {
        this.namespace = settings.namespace();
        this.allowEviction = settings.allowEviction();
        this.singleServer = oneEndpoint;
        this.send = send;
    }

    boolean isSingleServer() {
        return singleServer;
    }

    void foundSharded() {
        if (singleServer) {
            singleServer = false;
            log.info("Redis is sharded behind one endpoint, so each script will keep to one slot");
        }
    }

    /** Returns a key of ours that is never written. */
    byte[] key(int number) {
        return (namespace + ":check:{" + number + "}").getBytes(StandardCharsets.UTF_8);
    }

    /**
     * Checks the server that holds a key. The result fails if that server is unreachable, and with an
     * {@link InvalidSettingException} if it is unsuitable. Any other error passes the check, as it proves nothing about
     * our other commands.
     */
    CompletableFuture<Void> run(byte[] key) {
        CompletableFuture<Void> commands =
                send.apply(CHECK.command().key(key)).thenAccept(this::judge).exceptionally(this::judgeFailure);
        return singleServer ? commands.thenAcceptBoth(checkSlots(), (first, second) -> {}) : commands;
    }

    private CompletableFuture<Void> checkSlots() {
        Command command = TOUCH.command();
        for (int number = 0; number < SLOTS_TO_TRY; number++) {
            command.key(key(number));
        }
        return send.apply(command).thenAccept(reply -> {}).exceptionally(this::judgeFailure);
    }

    private void judge(Reply reply) {
        if (!reply.text(0).isEmpty()) {
            throw unsuitable(
                    "Redis does not let a script call " + reply.text(0) + ".",
                    "Use Redis 6.2 or later, or Valkey, with a user that may run it.");
        }
        String policy = reply.text(1);
        if (policy.startsWith("allkeys") && reply.whole(2) > 0 && !allowEviction) {
            throw unsuitable(
                    "Redis has maxmemory-policy " + policy
                            + ", so when it is full it removes scores, unsynced views and tasks.",
                    "Set maxmemory-policy to volatile-lru or noeviction."
                            + " To accept such losses, set rankcache.allow-eviction: true.");
        }
    }

    private @Nullable Void judgeFailure(Throwable failure) {
        String reason = Text.reason(failure).strip();
        RedisError error = RedisError.of(Futures.unwrap(failure));
        if (error == RedisError.UNREACHABLE) {
            throw new CompletionException(Futures.unwrap(failure));
        }
        if (error == RedisError.CROSS_SLOT) {
            foundSharded();
        } else if (reason.contains("bad lua script")) {
            throw unsuitable(
                    "The proxy in front of Redis rejects scripts that keep a key in a variable (" + reason + ").",
                    "Set the instance's parameter script_check_enable to 0, or connect to it as a Cluster.");
        } else if (NO_SCRIPTS.matcher(reason).find()) {
            throw unsuitable("Redis does not run scripts (" + reason + ").", "Allow EVAL and EVALSHA for this user.");
        }
        return null;
    }

    private static InvalidSettingException unsuitable(String problem, String action) {
        return new InvalidSettingException("spring.data.redis", problem, action);
    }
}
