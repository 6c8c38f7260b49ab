package dev.sluice.internal.time;

import com.google.common.collect.MapMaker;
import com.google.common.math.LongMath;
import dev.sluice.internal.util.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * A platform whose time moves only when it is told to. The waits of the threads that it {@linkplain #track tracks} follow
 * that time. Any other thread's waits take real time, so a test's own timeouts still end.
 */
public final class ManualTime implements Platform {

    /** Just short of overflow, as the system's may be, so that a wrong comparison of two readings shows. */
    private static final long ORIGIN = Long.MAX_VALUE - 1_000;

    /** Its times count from {@link #ORIGIN}. All but the first field are guarded by the platform's monitor. */
    private static final class ParkState {
        /** The time from which the thread works out its next timeout. Only that thread uses this. */
        long lastRead;

        boolean parked;
        boolean permit;
        long wakeAt;
    }

    private final Map<Thread, ParkState> tracked = new MapMaker().weakKeys().makeMap();
    private final long epochNanosAtStart;

    // Written under this object's monitor.
    private volatile long elapsed;
    private volatile long changes;

    public ManualTime(long epochNanosAtStart) {
        this.epochNanosAtStart = epochNanosAtStart;
    }

    public long elapsed() {
        return elapsed;
    }

    /** Moves the time on by {@code nanos}, and wakes every thread that has a timeout. */
    public synchronized void skip(long nanos) {
        elapsed = elapsed + nanos;
        wakeThoseDueBy(FOREVER - 1);
    }

    /** Moves the time on to the first timeout of a parked thread, or to {@code limit} if that is sooner. */
    public synchronized void stepTowards(long limit) {
        long next = limit;
        for (ParkState state : tracked.values()) {
            next = state.parked ? Math.min(next, state.wakeAt) : next;
        }
        elapsed = Math.max(elapsed, next);
        wakeThoseDueBy(elapsed);
    }

    private void wakeThoseDueBy(long time) {
        tracked.forEach((thread, state) -> {
            if (state.parked && state.wakeAt <= time) {
                unpark(thread);
            }
        });
    }

    /** The tracked threads that have started, and are not parked here or have been woken already. */
    public synchronized List<Thread> awakeThreads() {
        tracked.keySet().removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        List<Thread> awake = new ArrayList<>();
        tracked.forEach((thread, state) -> {
            if (thread.getState() != Thread.State.NEW && (!state.parked || state.permit || thread.isInterrupted())) {
                awake.add(thread);
            }
        });
        return awake;
    }

    /** Whether the thread is inside {@link #park}. */
    public synchronized boolean isParked(Thread thread) {
        ParkState state = tracked.get(thread);
        return state != null && state.parked;
    }

    /** A count of threads made, parked and woken. If it is the same before and after reading several threads, they form one snapshot. */
    public long changes() {
        return changes;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Its callers hold the monitor.
    private void countChange() {
        changes++;
    }

    @Override
    public void track(Thread thread) {
        if (!tracked.containsKey(thread)) {
            synchronized (this) {
                tracked.putIfAbsent(thread, new ParkState());
                countChange();
            }
        }
    }

    @Override
    public long nanoTime() {
        long now = elapsed;
        ParkState state = tracked.get(Thread.currentThread());
        if (state != null) {
            state.lastRead = now;
        }
        return ORIGIN + now;
    }

    @Override
    public long clockOffset() {
        return epochNanosAtStart - ORIGIN;
    }

    @Override
    public long startOfWait(long nanos) {
        return isTracked()
                ? Platform.super.startOfWait(nanos)
                : Platform.system().startOfWait(nanos);
    }

    @Override
    public long remaining(long start, long nanos) {
        return isTracked()
                ? Platform.super.remaining(start, nanos)
                : Platform.system().remaining(start, nanos);
    }

    private boolean isTracked() {
        return tracked.containsKey(Thread.currentThread());
    }

    @Override
    public void park(Object blocker, long nanos) {
        ParkState state = tracked.get(Thread.currentThread());
        if (state == null) {
            Platform.system().park(blocker, nanos);
        } else if (tryMarkParked(state, nanos)) {
            LockSupport.park(blocker);
            synchronized (this) {
                state.parked = false;
                state.permit = false;
                countChange();
            }
        }
    }

    private synchronized boolean tryMarkParked(ParkState state, long nanos) {
        // If the time has moved since the thread read it, its timeout is too long, and it must work that out again.
        state.parked = !state.permit && nanos > 0 && (nanos == FOREVER || state.lastRead == elapsed);
        state.permit = false;
        state.lastRead = elapsed;
        state.wakeAt = LongMath.saturatedAdd(elapsed, nanos);
        countChange();
        return state.parked;
    }

    @Override
    public synchronized void unpark(Thread thread) {
        ParkState state = tracked.get(thread);
        if (state != null) {
            state.permit = true;
            countChange();
        }
        if (state == null || state.parked) {
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void yieldNow() {
        Platform.system().yieldNow();
    }

    /** A spin ends by the clock, which may never move. */
    @Override
    public boolean canSpin() {
        return false;
    }
}
