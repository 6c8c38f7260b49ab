package dev.sluice.internal.limiter;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.adaptive.Load;
import dev.sluice.internal.adaptive.Regulator;
import dev.sluice.internal.util.IntrusiveList;
import dev.sluice.internal.util.Platform;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A limiter's calls: at most the limit of them run, and the rest wait in order. Having no thread, it samples its load
 * on its callers' threads. Its monitor guards all of it, and no users' code runs under that.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A call waits only while the limit is reached. Whoever changes that calls {@link #startWaiting}.
 *   <li>While any call waits, one of them is the <em>sampler</em>. It wakes for each sample, so that the limit can rise
 *       even if nothing comes or goes.
 *   <li>Nothing allocates between taking a place and giving it back, apart from a sample, which may fail.
 * </ol>
 */
final class WaitList {

    /** One caller's place. */
    static class Call extends IntrusiveList.Node<Call> {
        /** Its thread, while it is on the list. */
        private volatile @Nullable Thread waiter;

        final boolean isWaiting() {
            return waiter != null;
        }
    }

    final Regulator regulator;

    private final IntrusiveList<Call> waiters = new IntrusiveList<>();
    private final long[] endings = new long[Ending.values().length];
    private final long[] rejections = new long[RejectReason.values().length];
    private final Platform platform;
    private volatile PoolConfig config;
    private volatile @Nullable Call sampler;
    private volatile long lastSample;
    private int running;
    private int waiting;

    /** A double, since a long would overflow within a year at a thousand calls at once. */
    private double busyNanos;

    WaitList(PoolConfig config, Platform platform) {
        this.config = config;
        this.platform = platform;
        regulator = new Regulator(config, platform.clockOffset());
        lastSample = platform.nanoTime() - Regulator.SAMPLE_NANOS;
    }

    PoolConfig config() {
        return config;
    }

    /** Returns false if the settings are no longer the {@code expected} ones. */
    @SuppressWarnings("ReferenceEquality") // Like a CAS, this asks whether anybody has replaced the object.
    boolean replaceConfig(PoolConfig expected, PoolConfig replacement) {
        Consumer<Call> wakeEach = this::wake; // Allocated while nothing has changed.
        synchronized (this) {
            if (config != expected) {
                return false;
            }
            regulator.configure(replacement, running);
            config = replacement;
            waiters.forEach(wakeEach); // Their time limit may be another, or one may have to start sampling.
        }
        startWaiting();
        return true;
    }

    // A call's way.

    /** Starts the call or, if it {@code mayWait}, lists it. Returns why it did neither. */
    synchronized @Nullable RejectReason admit(Call call, boolean mayWait) {
        boolean mustWait = waiting > 0 || running >= regulator.limit(config);
        if (running + waiting >= config.queueCapacity() || (mustWait && !mayWait)) {
            return countRejection(RejectReason.FULL);
        }
        if (!mustWait) {
            running++;
        } else if (waiting >= regulator.capacity(config)) {
            return countRejection(RejectReason.OVERLOADED);
        } else {
            call.waiter = Thread.currentThread();
            waiters.add(call);
            waiting++;
            sampler = sampler == null ? call : sampler;
        }
        return null;
    }

    /** The longest that a waiting call may park before it must {@link #sampleIfDue}. */
    long longestPark(Call call) {
        return call == sampler && Regulator.isNeeded(config) ? Regulator.SAMPLE_NANOS : Platform.FOREVER;
    }

    /** Takes a call off the list, as overloaded or else as cancelled. Returns false if it has started. */
    synchronized boolean giveUp(Call call, boolean overloaded) {
        if (call.waiter == null) {
            return false;
        }
        unlist(call);
        if (overloaded) {
            countRejection(RejectReason.OVERLOADED);
        } else {
            endings[Ending.CANCELLED.ordinal()]++;
        }
        return true;
    }

    /** Ends a running call. */
    void end(Ending ending, long ranNanos) {
        synchronized (this) {
            running--;
            busyNanos += ranNanos;
            endings[ending.ordinal()]++;
        }
        startWaiting();
    }

    /** Wakes each thread outside the monitor, since that is slow. */
    private void startWaiting() {
        while (!waiters.isEmpty()) {
            Thread waiter = startFirst();
            if (waiter == null) {
                return;
            }
            platform.unpark(waiter);
        }
    }

    private synchronized @Nullable Thread startFirst() {
        Call first = waiters.first();
        if (first == null || running >= regulator.limit(config)) {
            return null;
        }
        Thread waiter = first.waiter;
        running++;
        unlist(first);
        return waiter;
    }

    private void unlist(Call call) {
        waiters.remove(call);
        waiting--;
        call.waiter = null;
        if (call == sampler) { // The newest takes over, since it will wait longest.
            sampler = waiters.last();
            wake(Regulator.isNeeded(config) ? sampler : null);
        }
    }

    private void wake(@Nullable Call call) {
        Thread waiter = call == null ? null : call.waiter;
        if (waiter != null) {
            platform.unpark(waiter);
        }
    }

    private RejectReason countRejection(RejectReason reason) {
        regulator.onNoRoom(config);
        rejections[reason.ordinal()]++;
        endings[Ending.REJECTED.ordinal()]++;
        return reason;
    }

    // Samples and counts.

    /** Called before each change of the load, so that the sample shows how it has been since the last one. */
    void sampleIfDue() {
        if (Regulator.isNeeded(config) && platform.nanoTime() - lastSample >= Regulator.SAMPLE_NANOS) {
            sample();
            startWaiting();
        }
    }

    private synchronized void sample() {
        long now = platform.nanoTime();
        if (now - lastSample < Regulator.SAMPLE_NANOS) { // Another caller came first.
            return;
        }
        lastSample = now;
        try {
            long succeeded = ended(Ending.COMPLETED);
            Load load = new Load(running, waiting > 0, succeeded, succeeded + ended(Ending.FAILED));
            // Under maxWait, calls that wait for each other give up by themselves, so a stall needs no quick cure.
            regulator.update(config, load, Integer.MAX_VALUE, now, config.maxWait()::isEmpty);
        } catch (OutOfMemoryError noMemory) {
            // The limit stays as it is until the next sample.
        }
    }

    synchronized int running() {
        return running;
    }

    synchronized int waiting() {
        return waiting;
    }

    synchronized Duration busyTime() {
        return Duration.ofSeconds((long) (busyNanos / 1e9), (long) (busyNanos % 1e9));
    }

    @Nullable
    Call oldest() {
        return waiters.first();
    }

    synchronized long ended(Ending ending) {
        return endings[ending.ordinal()];
    }

    synchronized long rejections(RejectReason reason) {
        return rejections[reason.ordinal()];
    }
}
