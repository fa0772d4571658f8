package io.github.rankcache.internal.redis;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.script.DigestUtils;

/** One call of a script, or one MGET. One thread builds it, and must not change it after submitting it. */
public final class Command {
    private final @Nullable Code script;
    private final List<byte[]> keys = new ArrayList<>();
    private final List<byte[]> args = new ArrayList<>();

    /** A script as Redis gets it: by its digest or, if Redis does not know that, in full. */
    public static final class Code {
        private final byte[] source;
        private final String sha;

        Code(String text) {
            this.source = text.getBytes(StandardCharsets.UTF_8);
            this.sha = DigestUtils.sha1DigestAsHex(text);
        }

        public byte[] source() {
            return source;
        }

        public String sha() {
            return sha;
        }
    }

    Command(@Nullable Code script) {
        this.script = script;
    }

    /** Reads string keys, which may be in any slots. */
    public static Command mget(Collection<String> keys) {
        return new Command(null).keys(keys);
    }

    public Command key(String key) {
        return key(key.getBytes(StandardCharsets.UTF_8));
    }

    Command key(byte[] key) {
        keys.add(key);
        return this;
    }

    public Command keys(Collection<String> more) {
        more.forEach(this::key);
        return this;
    }

    public Command arg(byte[] value) {
        args.add(value);
        return this;
    }

    public Command arg(String value) {
        return arg(value.getBytes(StandardCharsets.UTF_8));
    }

    public Command arg(long value) {
        return arg(Long.toString(value));
    }

    public Command args(Collection<String> more) {
        more.forEach(this::arg);
        return this;
    }

    /** Returns the number of keys so far, which is the Lua index of the last one. */
    public int keyCount() {
        return keys.size();
    }

    /** Returns null for an MGET. */
    public @Nullable Code script() {
        return script;
    }

    public List<byte[]> encodedKeys() {
        return keys;
    }

    public List<byte[]> encodedArgs() {
        return args;
    }
}
