package io.github.rankcache.internal.redis;

import cn.hutool.core.exceptions.ExceptionUtil;
import java.util.regex.Pattern;
import org.springframework.data.redis.RedisConnectionFailureException;

/** Tells failures apart by Redis's error code, the one thing that all drivers pass on, somewhere among the causes. */
final class Failures {
    /** Codes with which a working server refuses one command. LOADING, BUSY and CLUSTERDOWN are not among them. */
    private static final Pattern REFUSAL =
            Pattern.compile("(ERR|OOM|WRONGTYPE|TRYAGAIN|READONLY|NOPERM|CROSSSLOT|MISCONF|NOREPLICAS)\\b");

    private static final Pattern UNKNOWN_SCRIPT = Pattern.compile("NOSCRIPT\\b");

    private Failures() {}

    static boolean isUnknownScript(Throwable failure) {
        return hasCode(failure, UNKNOWN_SCRIPT);
    }

    static boolean isRefusal(Throwable failure) {
        return !(failure instanceof RedisConnectionFailureException) && hasCode(failure, REFUSAL);
    }

    private static boolean hasCode(Throwable failure, Pattern code) {
        return ExceptionUtil.getThrowableList(failure).stream()
                .anyMatch(cause ->
                        code.matcher(String.valueOf(cause.getMessage())).lookingAt());
    }
}
