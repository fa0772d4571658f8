package io.github.rankcache.internal.redis;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call of a script, or one MGET. Built by one thread, and left alone once it is submitted. */
public final class Command {
    final @Nullable Script script;
    final List<byte[]> keys = new ArrayList<>();
    final List<byte[]> args = new ArrayList<>();

    Command(@Nullable Script script) {
        this.script = script;
    }

    /** Reads string keys, which may be in any slots. */
    public static Command mget(Collection<String> keys) {
        return new Command(null).keys(keys);
    }

    public Command key(String key) {
        keys.add(key.getBytes(StandardCharsets.UTF_8));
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

    /** Adds a number that Lua's {@code tonumber} reads back exactly. */
    public Command number(double value) {
        long whole = (long) value;
        return (double) whole == value ? arg(whole) : arg(Double.toString(value));
    }

    public Command args(Collection<String> more) {
        more.forEach(this::arg);
        return this;
    }

    /** Returns the number of keys so far, which is the Lua index of the last one. */
    public int keyCount() {
        return keys.size();
    }
}
