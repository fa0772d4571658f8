package io.github.rankcache.localredis;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** What a server needs from this machine: its program, a port and a folder. */
public final class Machine {

    /** The only address that servers listen on. */
    public static final String LOOPBACK = "127.0.0.1";

    static final boolean WINDOWS = File.separatorChar == '\\';

    private static final int CLUSTER_BUS_OFFSET = 10_000;

    private Machine() {}

    /** Finds a program on {@code PATH}. */
    public static Optional<Path> onPath(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .filter(folder -> !folder.isBlank())
                .map(folder -> new File(folder, WINDOWS ? program + ".exe" : program))
                .filter(file -> file.isFile() && file.canExecute())
                .map(File::toPath)
                .findFirst();
    }

    /**
     * Returns a free port whose Redis Cluster bus port is free too. Both lie below the range of outgoing connections,
     * so that none takes the port while its server restarts.
     */
    public static int freePort() {
        return ThreadLocalRandom.current()
                .ints(100, 12_000, 22_000)
                .filter(port -> isFree(port) && isFree(port + CLUSTER_BUS_OFFSET))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Found no free port on " + LOOPBACK));
    }

    /** Creates a folder that is removed, with all in it, when this JVM has exited. */
    public static Path tempFolder(String name) {
        try {
            return Files.createTempDirectory(Scratch.ROOT, name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    private static final class Scratch {
        static final Path ROOT = create();

        private static Path create() {
            try {
                Path root = Files.createTempDirectory("rank-cache-");
                // PostgreSQL refuses to run as root, and its user must be able to reach its own folder.
                root.toFile().setExecutable(true, false);
                AfterExit.delete(root);
                return root;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
