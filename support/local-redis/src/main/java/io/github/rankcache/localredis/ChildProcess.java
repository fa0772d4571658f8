package io.github.rankcache.localredis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** A program that ends when it is closed or this JVM has exited. Its output and errors are kept, as lines. */
public class ChildProcess implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final String program;
    private final Process process;
    private final List<String> lines = new ArrayList<>();
    private int nextLine;
    private boolean outputEnded;

    /** Starts the command. */
    public ChildProcess(List<String> command) {
        program = command.get(0);
        List<String> detached = new ArrayList<>(command);
        // In a process group of its own, a server outlives Ctrl-C for as long as this JVM takes to shut down.
        Machine.onPath("setsid").ifPresent(setsid -> detached.add(0, setsid.toString()));
        try {
            process = new ProcessBuilder(detached).redirectErrorStream(true).start();
            AfterExit.kill(process);
        } catch (IOException e) {
            throw new UncheckedIOException("Could not start " + program, e);
        }
        Thread reader = new Thread(this::readOutput, "output-of-" + process.pid());
        reader.setDaemon(true);
        reader.start();
    }

    /** Runs a command to its end and returns its output; throws unless it succeeds. */
    public static List<String> run(List<String> command) {
        try (ChildProcess child = new ChildProcess(command)) {
            int status = child.awaitExit();
            if (status != 0) {
                throw child.failure("exited with status " + status);
            }
            return child.lines();
        }
    }

    /** Returns all that it has printed so far. */
    public synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    /** Waits for the next line that contains the text. Each call goes on from the line that the last one returned. */
    public String awaitLine(String text) {
        return awaitLine(line -> line.contains(text));
    }

    /** Waits for the next line that matches; throws, with the output, if the program ends or two minutes pass. */
    public synchronized String awaitLine(Predicate<String> wanted) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            while (nextLine < lines.size()) {
                String line = lines.get(nextLine++);
                if (wanted.test(line)) {
                    return line;
                }
            }
            if (outputEnded) {
                throw failure("ended before it printed the awaited line");
            }
            awaitOutput(deadline);
        }
    }

    /** Waits until it has ended and all its output is read, and returns its exit status. */
    public synchronized int awaitExit() {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!outputEnded) {
            awaitOutput(deadline);
        }
        return process.onExit().join().exitValue();
    }

    /** Writes a line to its standard input. */
    public void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Tells whether it is running or paused. */
    public boolean isAlive() {
        return process.isAlive();
    }

    /** Suspends it (SIGSTOP). Its sockets stay open. */
    public void pause() {
        signal("STOP");
    }

    /** Lets it go on after {@link #pause()}. */
    public void resume() {
        signal("CONT");
    }

    /** Asks it to shut down (SIGTERM) and returns its exit status. */
    public int terminate() {
        process.toHandle().destroy();
        return awaitExit();
    }

    /** Ends it at once (SIGKILL) and waits until it is gone. */
    public void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    private void signal(String name) {
        run(List.of("sh", "-c", "kill -" + name + " " + process.pid()));
    }

    private void readOutput() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                printed(line);
            }
        } catch (IOException e) {
            printed("(the output broke off: " + e + ")");
        }
        synchronized (this) {
            outputEnded = true;
            notifyAll();
        }
    }

    private synchronized void printed(String line) {
        lines.add(line);
        notifyAll();
    }

    private void awaitOutput(long deadline) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
            throw failure("was awaited in vain for " + PATIENCE.toSeconds() + " s");
        }
        try {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("was being awaited when the thread was interrupted");
        }
    }

    private IllegalStateException failure(String what) {
        return new IllegalStateException(program + " " + what + ". Its output:\n" + String.join("\n", lines()));
    }
}
