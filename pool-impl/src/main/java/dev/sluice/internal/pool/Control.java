package dev.sluice.internal.pool;

import dev.sluice.api.PoolState;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The run state and the worker count, in one word that is read on every task and seldom written.
 *
 * <pre>
 *   | generation (27) | paused | ended | resizing | state (2) | workers (32) |
 * </pre>
 *
 * <p>Every change bumps the generation. So a thread that reads the same word twice, with {@code resizing} clear, knows
 * that the state, the workers and the settings all stood still in between.
 */
final class Control {

    private static final int STATE_SHIFT = 32;
    private static final long STATE_MASK = 3L << STATE_SHIFT;
    private static final long RESIZING = 1L << 34;
    private static final long ENDED = 1L << 35;
    private static final long PAUSED = 1L << 36;
    private static final long GENERATION = 1L << 37;
    private static final PoolState[] STATES = PoolState.values();

    private final AtomicLong cell = new AtomicLong();

    long get() {
        return cell.get();
    }

    long getOpaque() {
        return cell.getOpaque();
    }

    /** The workers whose threads have started and who have not retired. */
    static int workers(long word) {
        return (int) word;
    }

    /** RUNNING, SHUTDOWN or STOP. Whether the pool has terminated is {@link PoolLifecycle}'s to say. */
    static PoolState state(long word) {
        return STATES[(int) ((word & STATE_MASK) >>> STATE_SHIFT)];
    }

    static boolean isRunning(long word) {
        return (word & STATE_MASK) == 0;
    }

    static boolean isStopping(long word) {
        return state(word) == PoolState.STOP;
    }

    /** Whether a worker is being added or removed, so that the count is about to be off by one. */
    static boolean isResizing(long word) {
        return (word & RESIZING) != 0;
    }

    static boolean hasEnded(long word) {
        return (word & ENDED) != 0;
    }

    static boolean isPaused(long word) {
        return (word & PAUSED) != 0;
    }

    /** Returns whether that changed anything. Only a running pool can be paused. */
    boolean setPaused(boolean paused) {
        while (true) {
            long word = get();
            if (!isRunning(word) || isPaused(word) == paused) {
                return false;
            }
            if (cell.compareAndSet(word, (word ^ PAUSED) + GENERATION)) {
                return true;
            }
        }
    }

    /** Also ends a pause, which would keep the queue from draining. Returns false if the pool was that far already. */
    boolean advanceTo(PoolState target) {
        while (true) {
            long word = get();
            if (hasEnded(word) || state(word).compareTo(target) >= 0) {
                return false;
            }
            long advanced = (word & ~(STATE_MASK | PAUSED)) | ((long) target.ordinal() << STATE_SHIFT);
            if (cell.compareAndSet(word, advanced + GENERATION)) {
                return true;
            }
        }
    }

    /** Succeeds for one caller, and only if nothing has changed since it read {@code word}. */
    boolean tryEnd(long word) {
        return !hasEnded(word) && cell.compareAndSet(word, (word | ENDED) + GENERATION);
    }

    /** Returns the word as it was. Only the holder of the {@link Crew}'s lock may resize. */
    long beginResize() {
        return cell.getAndAdd(RESIZING + GENERATION);
    }

    void endResize(int workersGained) {
        cell.getAndAdd(workersGained - RESIZING + GENERATION);
    }

    /** Makes everybody who has read the word look again. */
    void touch() {
        cell.getAndAdd(GENERATION);
    }
}
