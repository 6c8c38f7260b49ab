package dev.sluice.internal.wait;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.WaiterList.Sleeper;
import dev.sluice.internal.wait.WaiterList.Status;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A condition without a lock: threads wait here until an attempt of theirs succeeds, and are woken as seldom as
 * possible.
 *
 * <p>At most one waiter is the <em>searcher</em>, which is awake or on its way. While there is one, {@link #signal}
 * need do nothing. No signal is lost, because of three rules:
 *
 * <ol>
 *   <li>A signaller makes its change with a volatile write, and only then reads the state.
 *   <li>A waiter enlists and stops searching, and only then makes its last attempt before sleep. So either it sees the
 *       change, or the signaller sees a sleeper and no searcher.
 *   <li>A waiter that leaves, for whatever reason, stops searching and then signals if there is more to be had. That
 *       passes on the signals that were skipped on its account.
 * </ol>
 *
 * <p>A searcher may take its time: it may {@linkplain AdaptiveSpinner spin}, or {@linkplain ContentionBackoff stand by} while threads
 * that are awake keep up. Both are bounded, and neither changes the rules.
 *
 * <p>A signal never throws, and a wait never throws once its attempt has succeeded. A waiter allocates only before it
 * enlists, and by rule 3 it passes its duty on if that fails.
 */
public final class EventCount {

    /** Which sleeper a signal wakes. */
    public enum Order {
        /** Caches stay warm, and surplus threads stay asleep until they expire. */
        NEWEST_FIRST,
        /** Those who have waited longest try first. */
        OLDEST_FIRST
    }

    private static final long SEARCHER = 1;
    private static final long SLEEPER = 2;

    private static final int SPINNING = 0;
    private static final int PASSED_AT_LAST_SPIN = 1;

    /** The searcher bit, and above it a count that is never less than the number of sleepers. */
    private final PaddedLong state = new PaddedLong();

    /** Apart from the state, which signallers read: beside a searcher, a spinner comes and goes unnoticed. */
    private final AtomicLongArray spin = new AtomicLongArray(2);

    private final WaiterList sleepers = new WaiterList();
    private final Platform platform;
    private final AdaptiveSpinner spinner;
    private final Order order;
    private final ContentionBackoff courtesy;
    private final BooleanSupplier moreToBeHad;
    private final LongSupplier ready;

    public EventCount(Platform platform, Order order, ContentionBackoff courtesy, BooleanSupplier moreToBeHad) {
        this.platform = platform;
        this.spinner = new AdaptiveSpinner(platform);
        this.order = order;
        this.courtesy = courtesy;
        this.moreToBeHad = moreToBeHad;
        ready = () -> courtesy.passed() + courtesy.pending(); // Linked now: see Preload.
    }

    /** A condition with no queue behind it, on which nobody spins. */
    public static EventCount plain(Platform platform) {
        EventCount plain = new EventCount(
                platform, Order.OLDEST_FIRST, new ContentionBackoff(platform, ProgressProbe.STILL), () -> false);
        plain.disableSpinning();
        return plain;
    }

    public void disableSpinning() {
        spinner.disable();
        courtesy.disablePauses();
    }

    /** Makes sure that some waiter, if there is any, makes another attempt. */
    public void signal() {
        long seen = state.getVolatile();
        if (needsSearcher(seen)) {
            wakeSearcher(false);
        }
    }

    /** Whether a {@link #signal} would have a thread to wake. */
    public boolean wouldWake() {
        long seen = state.getVolatile();
        return needsSearcher(seen);
    }

    /** Makes sure that every waiter makes another attempt. */
    public void signalAll() {
        if (state.getVolatile() >= SLEEPER) {
            // Counted first, or those who wake and enlist again could keep this loop going.
            for (int left = sleepers.size(); left > 0; left--) {
                dismiss(sleepers.poll(false));
            }
        }
    }

    /**
     * Repeats {@code attempt}, which the caller has just seen fail, until it gives a result. Returns null once {@code
     * nanos} have passed.
     */
    public <T> @Nullable T await(Supplier<@Nullable T> attempt, long nanos) throws InterruptedException {
        if (nanos <= 0) {
            return attempt.get();
        }
        long start = platform.startOfWait(nanos);
        boolean searching = false;
        try {
            T result = null;
            boolean timeIsUp = false;
            while (result == null && !timeIsUp) {
                if (spinner.isWorthwhile()) {
                    searching = searching || tryStartSearching();
                    // On one processor a spin is a yield, which costs less than a wake-up however many make it.
                    result = platform.hasOneProcessor() ? spin(attempt) : spinAlone(attempt);
                    if (result != null) {
                        break;
                    }
                }
                Sleeper self = enlist(searching);
                try {
                    result = attempt.get(); // Rule 2.
                    if (result != null) {
                        break;
                    }
                    timeIsUp = !sleep(self, start, nanos);
                } finally {
                    searching = withdraw(self);
                }
                if (searching) {
                    courtesy.standBy(self.signal, start, nanos);
                }
                result = attempt.get(); // Even if the time is up: a searcher may have been sitting on the signal.
            }
            return result;
        } finally {
            if (searching) {
                stopSearching();
            }
            if (needsSearcher(state.getVolatile()) && mayBeMore()) { // Rule 3.
                wakeSearcher(true);
            }
        }
    }

    private boolean mayBeMore() {
        try {
            return moreToBeHad.getAsBoolean();
        } catch (Error thrown) { // The caller may have a result in hand, which it must not lose.
            return true;
        }
    }

    /** Waits until {@code attempt} succeeds, and keeps an interrupt for later. */
    public void awaitUninterruptibly(BooleanSupplier attempt) {
        boolean interrupted = false;
        try {
            for (boolean done = attempt.getAsBoolean(); !done; ) {
                try {
                    done = await(() -> attempt.getAsBoolean() ? true : null, Platform.FOREVER) != null;
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private <T> @Nullable T spinAlone(Supplier<@Nullable T> attempt) {
        if (!spin.compareAndSet(SPINNING, 0, 1)) {
            return null;
        }
        try {
            return spin(attempt);
        } finally {
            spin.setOpaque(SPINNING, 0); // Opaque, as it guards nothing: at worst a waiter sleeps that could have spun.
        }
    }

    private <T> @Nullable T spin(Supplier<@Nullable T> attempt) {
        long passed = courtesy.passed();
        long run = passed - spin.getOpaque(PASSED_AT_LAST_SPIN);
        spin.setOpaque(PASSED_AT_LAST_SPIN, passed);
        return spinner.spin(attempt, run, ready);
    }

    /** Joins the sleepers, and stops searching. */
    private Sleeper enlist(boolean searching) {
        Sleeper self = new Sleeper();
        state.getAndAdd(SLEEPER);
        sleepers.add(self);
        if (searching) {
            stopSearching();
        }
        courtesy.goingToSleep();
        return self;
    }

    /** Returns false if the time ran out. */
    private boolean sleep(Sleeper self, long start, long nanos) throws InterruptedException {
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long remaining = platform.remaining(start, nanos);
            if (remaining <= 0) {
                return false;
            }
            if (!self.isAsleep()) {
                return true;
            }
            platform.park(this, remaining);
        }
    }

    /** Leaves the list, and returns whether a signaller had made this waiter the searcher. */
    private boolean withdraw(Sleeper self) {
        if (!settle(self, Status.DISMISSED)) {
            return self.get() == Status.WOKEN_TO_SEARCH;
        }
        sleepers.remove(self);
        return false;
    }

    private void wakeSearcher(boolean byPeer) {
        // The list is read again after each stopSearching: a signal may have been skipped while we held the bit.
        while (sleepers.size() > 0 && tryStartSearching()) {
            Sleeper sleeper = nextToWake();
            if (sleeper != null) {
                courtesy.note(sleeper.signal, byPeer);
                if (settle(sleeper, Status.WOKEN_TO_SEARCH)) {
                    platform.unpark(sleeper.thread);
                    return;
                }
            }
            stopSearching();
        }
    }

    private @Nullable Sleeper nextToWake() {
        return sleepers.poll(order == Order.NEWEST_FIRST);
    }

    private void dismiss(@Nullable Sleeper sleeper) {
        if (sleeper != null && settle(sleeper, Status.DISMISSED)) {
            platform.unpark(sleeper.thread);
        }
    }

    /** Ends a sleep. Of a signaller and the sleeper itself, exactly one succeeds. */
    private boolean settle(Sleeper sleeper, Status outcome) {
        if (sleeper.isAsleep() && sleeper.compareAndSet(Status.ASLEEP, outcome)) {
            state.getAndAdd(-SLEEPER);
            return true;
        }
        return false;
    }

    private boolean tryStartSearching() {
        for (long seen = state.getVolatile(); (seen & SEARCHER) == 0; seen = state.getVolatile()) {
            if (state.compareAndSet(seen, seen | SEARCHER)) {
                return true;
            }
        }
        return false;
    }

    private void stopSearching() {
        state.getAndAdd(-SEARCHER);
    }

    private static boolean needsSearcher(long state) {
        return state >= SLEEPER && (state & SEARCHER) == 0;
    }
}
