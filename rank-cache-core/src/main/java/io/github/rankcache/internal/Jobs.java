package io.github.rankcache.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Runs the background work. Each job is one plain step that tests can also call by hand; a slow one delays no other.
 */
public final class Jobs {
    private final Timer timer;
    private final List<Job> jobs = new CopyOnWriteArrayList<>();
    private volatile ExecutorService workers = Threads.unbounded("job");
    private volatile CountDownLatch stopping = new CountDownLatch(1);

    Jobs(Timer timer) {
        this.timer = timer;
    }

    /**
     * Runs a step now, and again {@code pause} after each run, until the node stops. Failures are logged.
     *
     * @param work names it as the start of a sentence: "Syncing counter post"
     */
    public Job every(String work, Duration pause, Runnable step) {
        Job job = new Job(new FailureLog(work), pause, step);
        jobs.add(job);
        if (stopping.getCount() == 0) {
            job.end();
        }
        job.wake();
        return job;
    }

    /** Runs a step once, on a thread that is in none of the host's transactions. */
    public <T> CompletableFuture<T> submit(Supplier<T> step) {
        return Futures.attempt(() -> CompletableFuture.supplyAsync(step, workers));
    }

    /** Throws a {@link CancellationException} while the node is stopping. Long steps call it between slices. */
    public void checkRunning() {
        pause(Duration.ZERO);
    }

    /** Waits, or throws a {@link CancellationException} as soon as the node is stopping. */
    public void pause(Duration time) {
        try {
            if (stopping.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new CancellationException("The application is stopping");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Interrupted");
        }
    }

    /**
     * Ends all jobs. Steps are interrupted only after {@code grace}, since an interrupt closes some JDBC drivers'
     * files.
     */
    void stop(Duration grace) {
        stopping.countDown();
        jobs.forEach(Job::end);
        jobs.clear();
        ExecutorService ending = workers;
        workers = Threads.unbounded("job");
        ending.shutdown();
        try {
            if (!ending.awaitTermination(grace.toNanos(), TimeUnit.NANOSECONDS)) {
                ending.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        stopping = new CountDownLatch(1);
    }

    /** A recurring step. It never runs twice at once. */
    public final class Job {
        private final FailureLog failures;
        private final Duration pause;
        private final Runnable step;
        private final CompletableFuture<Void> firstRun = new CompletableFuture<>();
        private Runnable cancelTimer = () -> {};
        private boolean running;
        private boolean woken;
        private boolean ended;

        private Job(FailureLog failures, Duration pause, Runnable step) {
            this.failures = failures;
            this.pause = pause;
            this.step = step;
        }

        /** Ends as the first run does. */
        public CompletableFuture<Void> firstRun() {
            return firstRun;
        }

        /** Runs the step as soon as possible. Never blocks. */
        public synchronized void wake() {
            woken = running;
            if (!running && !ended) {
                running = true;
                cancelTimer.run();
                workers.execute(this::run);
            }
        }

        private void run() {
            try {
                step.run();
                failures.succeeded();
                firstRun.complete(null);
            } catch (RuntimeException | Error e) {
                boolean stopsStartUp = firstRun.completeExceptionally(e) && e instanceof InvalidSettingException;
                if (!stopsStartUp) {
                    failures.failed(e);
                }
            } finally {
                scheduleNext();
            }
        }

        private synchronized void scheduleNext() {
            running = false;
            if (!ended) {
                cancelTimer = timer.after(woken ? Duration.ZERO : pause, this::wake);
            }
        }

        private synchronized void end() {
            ended = true;
            cancelTimer.run();
        }
    }
}
