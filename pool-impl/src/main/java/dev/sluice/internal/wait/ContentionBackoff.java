package dev.sluice.internal.wait;

import dev.sluice.internal.util.Platform;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a thread out of the way while others move one end of a queue faster than they could with its help.
 *
 * <p>One thread passes an element in some 20 ns. Two on different processors trade a cache line for each, and pass
 * fewer between them. So a thread that finds the end moving at such a pace naps, and joins in once it has slowed. A nap
 * is a timed sleep, not a yield, which on a busy machine costs a whole time slice.
 *
 * <p>Every nap ends by itself, so nothing here can lose a wake-up, and the plain fields may be raced on freely. The
 * price is that if tiny tasks give way to long ones, the next worker can be one nap late.
 */
public final class ContentionBackoff {

    /** Nanoseconds per element below which one more thread only adds contention. */
    private static final int SATURATED = 120;

    /** The same where each element takes a lock, which moves several cache lines with it. */
    private static final int SATURATED_UNDER_LOCK = 500;

    /** Nanoseconds per element below which waking a thread costs more than others take to get to the element. */
    private static final int BRISK = 2_000;

    /** Others are keeping up if no more than this is pending. */
    private static final int TRICKLE = 2;

    /** As many elements as pass, at those two paces, in the few microseconds that a wake-up takes. */
    private static final int SATURATED_PER_WAKE_UP = 64;

    private static final int BRISK_PER_WAKE_UP = 4;

    /** How long the loser of a CAS watches the winner. */
    private static final int GLANCE = 400;

    private static final int LONG_GLANCE = 1_500;

    /** Enough to keep the winner busy for much of a nap. */
    private static final int WORTH_A_NAP = 1_024;

    /** Finding less room than this each time, a producer spends more on looking for room than on using it. */
    private static final int BATCH = 32;

    private static final int LONGEST_WAIT_FOR_BATCH = 4_000;
    private static final long FIRST_NAP = 50_000;
    private static final long LONGEST_NAP = 400_000;

    /** So that a blocked submitter gets to try, however fast the others are. */
    private static final int MOST_NAPS = 20;

    /** How things stood when a sleeper was signalled. */
    static final class Signal {
        private long passed;
        private int sleeps;
        private boolean fromPeer;
    }

    private final Platform platform;
    private final ProgressProbe flow;
    private volatile @Nullable Thread napper;

    /** How often a thread has gone to sleep at this end. Only a change matters, so a lost update does no harm. */
    private volatile int sleeps;

    private boolean wasSaturated;
    private boolean pauses = true;

    public ContentionBackoff(Platform platform, ProgressProbe flow) {
        this.platform = platform;
        this.flow = flow;
    }

    /** After a lost CAS: lets the winner get ahead, and naps, once in a call, if this end is saturated. */
    public void afterCollision(boolean first) {
        if (mayPause()) {
            long before = passed();
            int sleepsBefore = sleeps;
            AdaptiveSpinner.pause(GLANCE);
            if (first && passed() - before >= GLANCE / SATURATED && pending() >= WORTH_A_NAP) {
                nap(FIRST_NAP, sleepsBefore);
            }
        }
    }

    /**
     * For a producer that has found {@code room} free: if it has caught up, lets the consumers free a whole batch. At
     * best they need {@code nanosEach} for an element.
     */
    public void awaitBatch(long room, long capacity, int nanosEach) {
        if (room > 0 && room < Math.min(BATCH, capacity / 4) && mayPause()) {
            AdaptiveSpinner.pause(Math.min(capacity / 4 * nanosEach, LONGEST_WAIT_FOR_BATCH));
        }
    }

    /** A peer is a thread at this same end, which is thus known to be awake. */
    void note(Signal signal, boolean fromPeer) {
        signal.passed = passed();
        signal.sleeps = sleeps;
        signal.fromPeer = fromPeer;
    }

    /** For a thread that has just been woken: naps for as long as those who are awake do better without it. */
    void standBy(Signal signal, long startOfWait, long timeout) {
        long passed = passed();
        long moved = passed - signal.passed;
        // The wake-up may have preempted the peer, which then has had no time to show its pace.
        boolean presumed = signal.fromPeer && wasSaturated && pending() >= SATURATED_PER_WAKE_UP;
        boolean inTheWay = isInTheWay(presumed || moved >= SATURATED_PER_WAKE_UP, moved >= BRISK_PER_WAKE_UP)
                && platform.canSpin();
        for (int naps = 0; inTheWay && naps < MOST_NAPS; naps++) {
            long start = platform.nanoTime();
            long nanos = Math.min(FIRST_NAP << naps, LONGEST_NAP);
            if (platform.remaining(startOfWait, timeout) < nanos || !nap(nanos, signal.sleeps)) {
                return;
            }
            long elapsed = platform.nanoTime() - start;
            moved = passed() - passed;
            passed += moved;
            wasSaturated = moved * SATURATED > elapsed;
            inTheWay = isInTheWay(wasSaturated, moved * BRISK > elapsed);
        }
    }

    /** For a thread that shares a lock with a peer: naps for as long as it {@code may} and the peer saturates this end. */
    public void standAside(BooleanSupplier may) {
        if (!mayPause() || !may.getAsBoolean()) {
            return;
        }
        long passed = passed();
        long start = platform.nanoTime();
        AdaptiveSpinner.pause(LONG_GLANCE);
        for (int naps = 0; naps < MOST_NAPS && may.getAsBoolean(); naps++) {
            long moved = passed() - passed;
            long elapsed = platform.nanoTime() - start;
            if (moved * SATURATED_UNDER_LOCK <= elapsed) {
                return;
            }
            passed += moved;
            start += elapsed;
            platform.park(this, Math.min(FIRST_NAP << naps, LONGEST_NAP));
        }
    }

    private boolean isInTheWay(boolean saturated, boolean brisk) {
        return saturated || (brisk && pending() <= TRICKLE);
    }

    /** Returns false, without a nap, if one of those it would count on has gone to sleep. */
    private boolean nap(long nanos, int sleepsBefore) {
        napper = Thread.currentThread(); // Before the count is read, so that one who sleeps after that can rouse us.
        boolean othersAwake = sleeps == sleepsBefore;
        if (othersAwake) {
            platform.park(this, nanos);
        }
        napper = null;
        return othersAwake;
    }

    /** Cuts short the nap of a thread that may be counting on the caller. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    void goingToSleep() {
        sleeps++;
        Thread thread = napper;
        if (thread != null) {
            platform.unpark(thread);
        }
    }

    public void pauseAs(ContentionBackoff other) {
        pauses = other.pauses;
    }

    void disablePauses() {
        pauses = false;
    }

    private boolean mayPause() {
        return pauses && platform.canSpin();
    }

    long passed() {
        return flow.passed().getAsLong();
    }

    long pending() {
        return flow.pending().getAsLong();
    }
}
