package dev.sluice.internal.executor;

import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.internal.adaptive.Regulator;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.EventCount;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A pool's run state, worker count and settings: what every thread reads for each task, and is seldom written.
 *
 * <pre>
 *   the control word:  | generation (27) | paused | ended | resizing | state (2) | workers (32) |
 * </pre>
 *
 * <p>Every change, of the settings too, advances the generation. So a thread that reads the same word twice, with
 * {@code resizing} clear, knows that nothing here changed in between.
 */
public final class PoolControl {

    private static final int STATE_SHIFT = 32;
    private static final long STATE_MASK = 3L << STATE_SHIFT;
    private static final long RESIZING = 1L << 34;
    private static final long ENDED = 1L << 35;
    private static final long PAUSED = 1L << 36;
    private static final long GENERATION = 1L << 37;
    private static final PoolState[] STATES = PoolState.values();

    private final AtomicLong cell = new AtomicLong();
    private final EventCount pausedWorkers;
    private final Regulator regulator;
    private volatile PoolConfig config;

    /** The most workers: {@code maxThreads}, or the adaptive limit. A copy, so that an unchanged word means an unchanged limit. */
    private volatile int limit;

    public PoolControl(PoolConfig config, Platform platform) {
        this.config = config;
        regulator = new Regulator(config, platform.clockOffset());
        limit = regulator.limit(config);
        pausedWorkers = EventCount.plain(platform);
    }

    // The fields of a word.

    public static int workers(long word) {
        return (int) word;
    }

    /** RUNNING, SHUTDOWN or STOP. Only the pool's {@link Lifecycle} knows whether it has terminated. */
    public static PoolState state(long word) {
        return STATES[(int) ((word & STATE_MASK) >>> STATE_SHIFT)];
    }

    public static boolean isRunning(long word) {
        return (word & STATE_MASK) == 0;
    }

    public static boolean isStopping(long word) {
        return state(word) == PoolState.STOP;
    }

    /** Whether the worker count or the settings are being changed. The count may then be off by one. */
    public static boolean isResizing(long word) {
        return (word & RESIZING) != 0;
    }

    /** Whether the last task and the last worker are gone for good. */
    public static boolean hasEnded(long word) {
        return (word & ENDED) != 0;
    }

    public static boolean isPaused(long word) {
        return (word & PAUSED) != 0;
    }

    // The present values.

    public long get() {
        return cell.get();
    }

    public long getOpaque() {
        return cell.getOpaque();
    }

    public PoolConfig config() {
        return config;
    }

    public int limit() {
        return limit;
    }

    public Regulator regulator() {
        return regulator;
    }

    public int workers() {
        return workers(get());
    }

    public boolean isRunning() {
        return isRunning(get());
    }

    public boolean isStopping() {
        return isStopping(get());
    }

    public boolean hasEnded() {
        return hasEnded(get());
    }

    public boolean isPaused() {
        return isPaused(get());
    }

    public boolean isBelowLimit(long word) {
        return workers(word) < limit;
    }

    public boolean isUnchangedSince(long seen) {
        return get() == seen && !isResizing(seen);
    }

    // Changes.

    /** Returns whether that changed anything. Only a running pool can be paused. */
    public boolean setPaused(boolean paused) {
        for (long word = get(); isRunning(word) && isPaused(word) != paused; word = get()) {
            if (cell.compareAndSet(word, (word ^ PAUSED) + GENERATION)) {
                return true;
            }
        }
        return false;
    }

    /** Also ends a pause, which would keep the queue from draining. Returns false if the pool was that far already. */
    public boolean advanceTo(PoolState target) {
        for (long word = get(); !hasEnded(word) && state(word).compareTo(target) < 0; word = get()) {
            long advanced = (word & ~(STATE_MASK | PAUSED)) | ((long) target.ordinal() << STATE_SHIFT);
            if (cell.compareAndSet(word, advanced + GENERATION)) {
                return true;
            }
        }
        return false;
    }

    /** Sets {@code ended}, unless the word has changed since the caller read it. */
    public void tryEnd(long word) {
        cell.compareAndSet(word, (word | ENDED) + GENERATION);
    }

    /** Counts one more worker, with no resize, unless the word has changed since the caller read it. */
    public boolean tryAddWorker(long word) {
        return cell.compareAndSet(word, word + 1 + GENERATION);
    }

    public void removeWorker() {
        cell.getAndAdd(GENERATION - 1);
    }

    /** Returns the word as it was. Only one thread may be resizing at a time. */
    public long beginResize() {
        return cell.getAndAdd(RESIZING + GENERATION);
    }

    /** Called between {@link #beginResize} and {@link #endResize}. */
    public void setConfig(PoolConfig replacement) {
        config = replacement;
        limit = regulator.limit(replacement);
    }

    public void endResize(int workersGained) {
        cell.getAndAdd(workersGained - RESIZING + GENERATION);
    }

    /** Changes the word, so that whoever has read it looks again, and wakes the workers that are paused. */
    public void signalChange() {
        cell.getAndAdd(GENERATION);
        pausedWorkers.signalAll();
    }

    /** Waits out a pause, and may return early. It keeps an interrupt, which may be meant for a task in hand. */
    public void awaitChangeFrom(long seen) {
        pausedWorkers.awaitUninterruptibly(() -> get() != seen);
    }
}
