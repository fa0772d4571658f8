package io.github.rankcache.localredis;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import redis.embedded.core.ExecutableProvider;

/**
 * A private Redis on a free loopback port, which saves nothing unasked. It ends when it is closed, or else after this
 * JVM and its shutdown hooks have.
 */
public final class LocalRedis implements AutoCloseable {

    private static final Pattern READY = Pattern.compile("(?i)ready to accept connections|Sentinel ID is");

    private final int port = Machine.freePort();
    private final Path folder = Machine.tempFolder("redis");
    private final List<String> command = new ArrayList<>();
    private volatile ChildProcess process;

    private LocalRedis(Path binary, List<String> arguments) {
        command.addAll(List.of(binary.toString(), emptyConfigFile(folder).toString()));
        command.addAll(List.of("--bind", Machine.LOOPBACK, "--port", Integer.toString(port)));
        command.addAll(List.of("--dir", folder.toString(), "--save", ""));
        command.addAll(arguments);
        process = launch(command);
    }

    /** Starts {@link #defaultBinary()} with extra arguments, such as {@code "--maxmemory", "8mb"}. */
    public static LocalRedis start(String... arguments) {
        return start(defaultBinary(), arguments);
    }

    /** Starts the given server program with extra arguments. */
    public static LocalRedis start(Path binary, String... arguments) {
        return new LocalRedis(binary, List.of(arguments));
    }

    /** Returns {@code redis-server} or {@code valkey-server} from {@code PATH}, or else the bundled build. */
    public static Path defaultBinary() {
        return Machine.onPath("redis-server")
                .or(() -> Machine.onPath("valkey-server"))
                .orElseGet(LocalRedis::bundledBinary);
    }

    /** Returns the address it listens on. */
    public String host() {
        return Machine.LOOPBACK;
    }

    /** Returns the port it listens on, which a restart keeps. */
    public int port() {
        return port;
    }

    /** Returns its working folder, where {@code SAVE} writes. */
    public Path folder() {
        return folder;
    }

    /** Returns the process of its latest start. */
    public ChildProcess process() {
        return process;
    }

    /** Kills it if it is running, and starts it again on the same port and folder. */
    public void restart() {
        process.kill();
        process = launch(command);
    }

    @Override
    public void close() {
        process.kill();
    }

    private static ChildProcess launch(List<String> command) {
        ChildProcess started = new ChildProcess(command);
        started.awaitLine(READY.asPredicate());
        return started;
    }

    /** A Sentinel keeps its state in this file, and refuses to start without one. */
    private static Path emptyConfigFile(Path folder) {
        try {
            return Files.createFile(folder.resolve("redis.conf"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path bundledBinary() {
        if (Machine.WINDOWS) {
            throw new IllegalStateException("The bundled Redis for Windows is older than 6.2. Put a redis-server.exe on"
                    + " PATH, or use a Redis in Docker or WSL, with @ServiceConnection or spring.data.redis.host.");
        }
        try {
            return ExecutableProvider.newJarResourceProvider().get().toPath();
        } catch (IOException e) {
            throw new UncheckedIOException("No redis-server is on PATH, and the bundled one could not be unpacked", e);
        }
    }
}
