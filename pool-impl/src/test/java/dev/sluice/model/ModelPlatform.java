package dev.sluice.model;

import dev.sluice.internal.util.Platform;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Parking and a clock for the model checker. Lincheck lets {@code LockSupport.park} return for no reason, which hides a
 * lost wake-up. Here a thread stays parked until it has a permit, is interrupted, or its time is up; and time passes
 * only when a test says so.
 */
final class ModelPlatform implements Platform {

    /** The checker lets another thread run once a loop has gone round this often. */
    static final int ROUNDS_BEFORE_SWITCH = 20;

    /** The methods that have no lock of their own, and that the checker must run in one step. */
    static final String[] ATOMIC_METHODS = {"stateOf", "markParked", "advance", "parkedThreads", "stripe"};

    /** Each thread waits on a monitor of its own, so that waking one gives the checker no choices about the rest. */
    private static final class ParkState {
        final Thread thread;
        boolean permit;
        boolean parked;
        long deadline = FOREVER;
        int stripe;

        ParkState(Thread thread) {
            this.thread = thread;
        }

        synchronized void awaitPermit() {
            try {
                while (!permit) {
                    wait();
                }
                permit = false;
            } catch (InterruptedException e) {
                thread.interrupt();
            }
            parked = false;
        }

        synchronized void grantPermit() {
            permit = true;
            notifyAll();
        }
    }

    private final List<ParkState> states = new ArrayList<>();
    private volatile long now;
    private volatile Thread observer;

    /** Waits until {@code count} other threads are parked with no permit. */
    void awaitParked(long count) {
        observer = Thread.currentThread();
        while (parkedThreads() < count) {
            stateOf(Thread.currentThread()).awaitPermit();
        }
        observer = null;
    }

    /** Lets time pass, and wakes the threads whose time is up. */
    void elapse(Duration time) {
        for (ParkState state : advance(time.toNanos())) {
            state.grantPermit();
        }
    }

    /** A dump on a real thread would be outside the model. */
    @Override
    public Thread newDaemon(Runnable body) {
        return new Thread() {
            @Override
            public void start() {}
        };
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public void park(Object blocker, long nanos) {
        ParkState state = markParked(nanos);
        Thread observing = observer;
        if (observing != null) {
            unpark(observing);
        }
        state.awaitPermit();
    }

    @Override
    public void unpark(Thread thread) {
        stateOf(thread).grantPermit();
    }

    /** Forces a switch. Lincheck 3.7 misses some spin loops by itself, and would go round them for ever. */
    @Override
    public void yieldNow() {
        int rounds = 0;
        while (rounds < ROUNDS_BEFORE_SWITCH) {
            rounds++;
        }
    }

    @Override
    public boolean canSpin() {
        return false;
    }

    @Override
    public int stripes() {
        return 2;
    }

    /** The first, until the thread moves: thread ids differ from one interleaving to the next. */
    @Override
    public int stripe() {
        return stateOf(Thread.currentThread()).stripe;
    }

    void moveToStripe(int stripe) {
        stateOf(Thread.currentThread()).stripe = stripe;
    }

    long parkedThreads() {
        return states.stream().filter(state -> state.parked && !state.permit).count();
    }

    private ParkState markParked(long nanos) {
        ParkState state = stateOf(Thread.currentThread());
        state.parked = true;
        state.deadline = nanos == FOREVER ? FOREVER : now + nanos;
        return state;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One of the atomic methods.
    private ParkState[] advance(long nanos) {
        now += nanos;
        return states.stream()
                .filter(state -> state.parked && state.deadline <= now)
                .toArray(ParkState[]::new);
    }

    private ParkState stateOf(Thread thread) {
        for (ParkState state : states) {
            if (state.thread == thread) {
                return state;
            }
        }
        ParkState state = new ParkState(thread);
        states.add(state);
        return state;
    }
}
