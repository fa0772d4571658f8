package io.github.rankcache.internal.job;

import io.github.rankcache.internal.concurrent.StopToken;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a job, as its step sees it: its lease, and whether it must stop. The lease is freed when the run ends. */
public final class JobRun implements StopToken {
    private final Leases leases;
    private final @Nullable String leaseName;
    private final boolean alone;
    private final Set<Runnable> cleanUps = ConcurrentHashMap.newKeySet();
    private volatile Leases.@Nullable Held lease;
    private volatile @Nullable String stopReason;
    private volatile boolean progressed;
    private volatile boolean leaseRefused;
    private volatile boolean keepLease;
    private volatile boolean abandoned;
    private volatile boolean leftUndone;
    private volatile @Nullable Long holdingSince;
    private long connectionNanos;
    private @Nullable Thread thread;

    JobRun(Leases leases, @Nullable String leaseName, Leases.@Nullable Held kept, boolean alone) {
        this.alone = alone;
        this.leases = leases;
        this.leaseName = leaseName;
        this.lease = kept;
    }

    /** Takes the job's lease, and returns false if another node has it. The lease renews itself. */
    public boolean tryLease() {
        if (lease != null && !lease.isHeld()) {
            freeLease();
        }
        checkpoint();
        if (lease == null) {
            lease = leases.tryAcquire(Objects.requireNonNull(leaseName, "This job has no lease"))
                    .orElse(null);
            leaseRefused = lease == null;
            if (isStopped()) {
                // The run may have been ended while Redis was answering.
                freeLease();
                checkpoint();
            }
        }
        return !leaseRefused;
    }

    /** Takes the lease if the work is due, and returns true if it is still due then: another node may have done it. */
    public boolean tryLeaseIf(BooleanSupplier due) {
        return due.getAsBoolean() && tryLease() && due.getAsBoolean();
    }

    /** Waits until this node has the lease. */
    public void awaitLease() {
        LeaseWait.until(this::tryLease, ChronoUnit.FOREVER.getDuration(), this);
    }

    /** Keeps the lease for the job's next run, unless this run fails. */
    public void keepLease() {
        keepLease = true;
    }

    /** Returns a number that stays the same for as long as this node keeps the lease. */
    public long leaseToken() {
        return Objects.requireNonNull(lease, "The lease was not taken").token();
    }

    @Override
    public void checkpoint() {
        String reason = stopReason;
        if (reason != null) {
            throw new CancellationException(reason);
        }
        Leases.Held held = lease;
        if (held != null) {
            held.checkHeld();
        }
        if (!progressed) {
            progressed = true;
        }
    }

    @Override
    public boolean isAlone() {
        return alone;
    }

    @Override
    public <T> T holdingConnection(Supplier<T> work) {
        long before = connectionNanos;
        long began = System.nanoTime();
        holdingSince = began;
        try {
            return work.get();
        } finally {
            holdingSince = null;
            connectionNanos = before + System.nanoTime() - began;
        }
    }

    /** Returns for how long this run has held a connection so far. */
    public long connectionNanos() {
        return connectionNanos;
    }

    /** Returns for how long it has been holding a connection without a break; zero if it holds none. */
    public Duration holdingFor() {
        Long since = holdingSince;
        return since == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
    }

    /** Takes back the connection that the step holds, and makes its next checkpoint throw. It may block. */
    public void takeConnection(String reason) {
        stop(reason);
        cleanUp();
    }

    /** Notes that there is work which this run does not do, so that it does not count as a recovery. */
    public void leaveUndone() {
        leftUndone = true;
    }

    @Override
    public Runnable onAbandon(Runnable cleanUp) {
        cleanUps.add(cleanUp);
        if (abandoned && cleanUps.remove(cleanUp)) {
            cleanUp.run();
        }
        return () -> cleanUps.remove(cleanUp);
    }

    /** Tells whether a checkpoint was passed since the last call. */
    boolean takeProgress() {
        boolean any = progressed;
        progressed = false;
        return any;
    }

    boolean hasLeftWork() {
        return leaseRefused || leftUndone;
    }

    /** Tells whether the job has a lease, and this run did not get as far as taking it. */
    boolean lacksLease() {
        return leaseName != null && lease == null;
    }

    boolean isStopped() {
        return stopReason != null;
    }

    synchronized void runsOn(@Nullable Thread current) {
        thread = current;
    }

    /** Makes the next checkpoint throw. */
    void stop(String reason) {
        stopReason = reason;
    }

    /** Interrupts the step, and takes back what it holds. */
    void abandon() {
        synchronized (this) {
            if (thread != null) {
                thread.interrupt();
            }
        }
        cleanUp();
    }

    private void cleanUp() {
        abandoned = true;
        List.copyOf(cleanUps).stream().filter(cleanUps::remove).forEach(Runnable::run);
    }

    /** Frees the lease, or returns it if the step asked to keep it and succeeded. */
    Leases.@Nullable Held end(boolean succeeded) {
        if (keepLease && succeeded) {
            return lease;
        }
        freeLease();
        return null;
    }

    private void freeLease() {
        Leases.Held held = lease;
        lease = null;
        if (held != null) {
            held.close();
        }
    }
}
