package io.github.rankcache.localredis;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;

/**
 * Cleans up once this JVM is gone.
 *
 * <p>A shutdown hook would race the application's own hook, which still needs Redis for its last flush, and would not
 * run after {@code kill -9}. So a shell waits for the end of a pipe that only this JVM holds. Windows has no such
 * shell: there a hook ends the process, and the folder is left to the system.
 */
final class AfterExit {

    private AfterExit() {}

    static void kill(Process process) throws IOException {
        if (Machine.WINDOWS) {
            Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
            return;
        }
        Process shell = run("kill -9 \"$1\"", Long.toString(process.pid()));
        var unused = process.onExit().thenRun(() -> shell.toHandle().destroyForcibly());
    }

    static void delete(Path folder) throws IOException {
        if (!Machine.WINDOWS) {
            // The pause lets the servers that write there end first.
            run("sleep 1; rm -rf \"$1\"", folder.toString());
        }
    }

    private static Process run(String script, String argument) throws IOException {
        return new ProcessBuilder("sh", "-c", "trap '' INT TERM HUP; read line; " + script, "sh", argument)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start();
    }
}
