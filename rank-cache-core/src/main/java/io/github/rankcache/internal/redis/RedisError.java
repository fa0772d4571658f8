package io.github.rankcache.internal.redis;

import cn.hutool.core.exceptions.ExceptionUtil;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.RedisConnectionFailureException;

/**
 * What a failed command says about the server. Drivers throw different exceptions, but all keep Redis's error text
 * among the causes. Redis 6 puts the code of an error inside a script after a prefix, as in {@code ERR Error running
 * script ...: -READONLY ...}.
 */
public enum RedisError {
    /** The script has to be sent with its source. */
    UNKNOWN_SCRIPT("^NOSCRIPT\\b"),

    /** The server is a replica. */
    READ_ONLY("(^|^ERR |^ERR .* -)READONLY\\b"),

    /** The server is sharded, and the keys are not all in one slot. Proxies have their own words for it. */
    CROSS_SLOT("^CROSSSLOT\\b|^ERR .*(same (hash )?(slot|shard|node)|non local key)"),

    /** The server has no memory for the command. Redisson takes the code off this error. */
    FULL("(^|^ERR .* -)OOM\\b|^ ?command not allowed when used memory"),

    /** The server works, and may take the same command later. */
    TRY_LATER("(^|^ERR .* -)(MISCONF|NOREPLICAS|TRYAGAIN)\\b|^ERR redis temporary failure"),

    /**
     * No retry can help: a key has another type, the user lacks a right, or the replay guard has seen the batch fail.
     */
    NEVER("^(WRONGTYPE|NOPERM) |^ERR .*(WRONGTYPE |ACL failure|executing the script can't|failed midway)"),

    /** The server works, and rejects this command for a reason that we do not know. */
    REJECTED("^(ERR (?!max number of clients|invalid password|AUTH |Client sent AUTH))"),

    /** No answer, no connection, or an error that every command would get, such as LOADING, NOAUTH or CLUSTERDOWN. */
    UNREACHABLE(null);

    private final @Nullable Pattern text;

    RedisError(@Nullable String text) {
        this.text = text == null ? null : Pattern.compile(text);
    }

    public static RedisError of(Throwable failure) {
        if (failure instanceof RedisConnectionFailureException) {
            return UNREACHABLE;
        }
        for (Throwable cause : ExceptionUtil.getThrowableList(failure)) {
            // Redisson goes on with the command and its arguments, which can be any text.
            String message = String.valueOf(cause.getMessage()).split("\\. channel: ", 2)[0];
            for (RedisError error : values()) {
                if (error.text != null && error.text.matcher(message).find()) {
                    return error;
                }
            }
        }
        return UNREACHABLE;
    }
}
