package dev.sluice.stress.faults;

import java.util.SplittableRandom;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Fills the real heap before one step of the script, and empties it a little later. */
final class FullHeap implements Fault {

    /** Who fills the heap. */
    enum Filler {
        /** The script's thread, which leaves a few bytes, so that the error comes partway through a step. */
        CALLER,
        /** A task, which holds it for 150 ms while the script's thread executes a task each millisecond. */
        TASK,
        /** A task that dies of it, and leaves it full for 200 ms. */
        DYING_TASK
    }

    /** Each size ends in a failed allocation, which costs full collections, so there are few. */
    private static final int[] CHUNK_LENGTHS = {1 << 16, 1 << 8, 1};

    private static final long MILLISECOND = 1_000_000;
    private static final long START_PATIENCE = 50 * MILLISECOND;

    private final Filler filler;
    private final int stepIndex;
    private final int spareBytes;
    private final long holdNanos;
    private final Runnable fillingTask = this::fillInTask;
    private final Probe repeatedTask = new Probe();

    private volatile @Nullable Object ballast;

    @SuppressWarnings("UnusedVariable") // It keeps its bytes from the ballast.
    private volatile byte @Nullable [] spare;

    private volatile boolean filling;
    private volatile boolean filled;
    private volatile boolean ended;
    private volatile long filledAt;

    FullHeap(Filler filler, int stepIndex, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        this.filler = filler;
        this.stepIndex = stepIndex;
        spareBytes = filler == Filler.CALLER ? random.nextInt(1 << random.nextInt(4, 12)) : 0;
        holdNanos = MILLISECOND
                * switch (filler) {
                    case CALLER -> random.nextInt(10, 80);
                    case TASK -> 150;
                    case DYING_TASK -> 200;
                };
    }

    @Override
    public void take(int index, Step step, Fixture fixture) throws Exception {
        if (index == stepIndex) {
            if (filler == Filler.CALLER || !fillFromTask(fixture)) {
                fill();
            }
        }
        step.take(fixture);
    }

    /** Returns false if the pool is in no state to start a task now. */
    private boolean fillFromTask(Fixture fixture) {
        if (!fixture.pool.tryExecute(fixture.probe(fillingTask))) {
            return false;
        }
        long start = System.nanoTime();
        while (!filling && !filled && System.nanoTime() - start < START_PATIENCE) {
            Gate.parkBriefly();
        }
        while (filling || ballast != null) {
            LockSupport.parkNanos(MILLISECOND);
            if (filler == Filler.TASK) {
                executeOne(fixture);
            }
        }
        return filled;
    }

    private void executeOne(Fixture fixture) {
        try {
            fixture.pool.tryExecute(repeatedTask);
        } catch (OutOfMemoryError | RejectedExecutionException expected) {
            // The next millisecond brings another.
        }
    }

    private void fillInTask() {
        OutOfMemoryError last = fill();
        if (last != null && filler == Filler.DYING_TASK) {
            throw last;
        }
        while (ballast != null) {
            Gate.parkBriefly();
        }
    }

    /** Returns the last error, or null if the heap has been filled already. */
    private synchronized @Nullable OutOfMemoryError fill() {
        if (filled || ended) {
            return null;
        }
        spare = new byte[spareBytes];
        filling = true;
        OutOfMemoryError last = null;
        for (int length : CHUNK_LENGTHS) {
            try {
                while (true) {
                    @Nullable Object[] chunk = new @Nullable Object[length];
                    chunk[0] = ballast;
                    ballast = chunk;
                }
            } catch (OutOfMemoryError e) {
                last = e;
            }
        }
        spare = null;
        filledAt = System.nanoTime();
        filled = true;
        filling = false;
        return last;
    }

    @Override
    public void tick() {
        if (filled && System.nanoTime() - filledAt > holdNanos) {
            ballast = null;
        }
    }

    @Override
    public synchronized void end() {
        ended = true;
        ballast = null;
    }

    @Override
    public boolean struck() {
        return filled;
    }
}
