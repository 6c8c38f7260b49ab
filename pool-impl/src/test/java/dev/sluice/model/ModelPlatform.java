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
    static final String[] ATOMIC_METHODS = {"bedOf", "lieDown", "advance", "sleepers", "stripe"};

    /** Each thread waits on a monitor of its own, so that waking one gives the checker no choices about the rest. */
    private static final class Bed {
        final Thread thread;
        boolean permit;
        boolean occupied;
        long alarm = FOREVER;
        int stripe;

        Bed(Thread thread) {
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
            occupied = false;
        }

        synchronized void grantPermit() {
            permit = true;
            notifyAll();
        }
    }

    private final List<Bed> beds = new ArrayList<>();
    private volatile long now;
    private volatile Thread observer;

    /** Waits until {@code count} other threads are parked with no permit. */
    void awaitSleepers(long count) {
        observer = Thread.currentThread();
        while (sleepers() < count) {
            bedOf(Thread.currentThread()).awaitPermit();
        }
        observer = null;
    }

    /** Lets time pass, and wakes the threads whose time is up. */
    void elapse(Duration time) {
        for (Bed bed : advance(time.toNanos())) {
            bed.grantPermit();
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
        Bed bed = lieDown(nanos);
        Thread observing = observer;
        if (observing != null) {
            unpark(observing);
        }
        bed.awaitPermit();
    }

    @Override
    public void unpark(Thread thread) {
        bedOf(thread).grantPermit();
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
        return bedOf(Thread.currentThread()).stripe;
    }

    void moveToStripe(int stripe) {
        bedOf(Thread.currentThread()).stripe = stripe;
    }

    long sleepers() {
        return beds.stream().filter(bed -> bed.occupied && !bed.permit).count();
    }

    private Bed lieDown(long nanos) {
        Bed bed = bedOf(Thread.currentThread());
        bed.occupied = true;
        bed.alarm = nanos == FOREVER ? FOREVER : now + nanos;
        return bed;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One of the atomic methods.
    private Bed[] advance(long nanos) {
        now += nanos;
        return beds.stream().filter(bed -> bed.occupied && bed.alarm <= now).toArray(Bed[]::new);
    }

    private Bed bedOf(Thread thread) {
        for (Bed bed : beds) {
            if (bed.thread == thread) {
                return bed;
            }
        }
        Bed bed = new Bed(thread);
        beds.add(bed);
        return bed;
    }
}
