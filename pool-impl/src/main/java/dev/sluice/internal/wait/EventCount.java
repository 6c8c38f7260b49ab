package dev.sluice.internal.wait;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.WaiterList.Status;
import dev.sluice.internal.wait.WaiterList.Waiter;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A condition without a lock. Threads wait here until an attempt of theirs succeeds, and are woken as seldom as
 * possible.
 *
 * <p>At most one waiter is the <em>searcher</em>: it is spinning, or has been woken, and will make another attempt. While
 * there is one, {@link #signal} does nothing. A waiter may also spin without being the searcher.
 * Three invariants keep a signal from being lost:
 *
 * <ol>
 *   <li>A signaller makes its change with a volatile write, and only then reads the state.
 *   <li>A waiter joins the list and stops searching, and only then makes its last attempt before it parks. So either it
 *       sees the change, or the signaller sees a listed waiter and no searcher.
 *   <li>A waiter that leaves, for any reason, stops searching and then signals if another could succeed. That passes on
 *       the signals that were skipped because it was searching.
 * </ol>
 *
 * <p>A signal never throws, and a wait never throws once its attempt has succeeded. A waiter allocates only before it
 * joins the list, and invariant 3 holds if that fails.
 */
public final class EventCount {

    /** Which waiter a signal wakes. */
    public enum Order {
        /** Surplus threads stay parked until they expire. */
        NEWEST_FIRST,
        /** Those who have waited longest try first. The operating system also runs such a thread soonest on a busy machine. */
        OLDEST_FIRST
    }

    /**
     * What a waiter needs in order to spin. The counts are cheap estimates, and only speed depends on them.
     *
     * @param consumed how many times the thing that is waited for has been taken
     * @param produced how many times it has been made available
     */
    public record Spin(AdaptiveSpinner spinner, LongSupplier consumed, LongSupplier produced) {}

    private static final long SEARCHER = 1;
    private static final long WAITER = 2;

    private static final int SPINNING = 0;
    private static final int CONSUMED_AT_LAST_SPIN = 1;

    /** The searcher bit, and above it a count that is never less than the number of listed waiters. */
    private final PaddedLong state = new PaddedLong();

    /** Kept apart from the state, so that writing these does not slow the signallers who read that. */
    private final AtomicLongArray spinState = new AtomicLongArray(2);

    private final WaiterList waiters = new WaiterList();
    private final Platform platform;
    private final Supplier<Order> order;
    private final BooleanSupplier anotherCouldSucceed;
    private final @Nullable Spin spin;

    public EventCount(
            Platform platform, Supplier<Order> order, BooleanSupplier anotherCouldSucceed, @Nullable Spin spin) {
        this.platform = platform;
        this.order = order;
        this.anotherCouldSucceed = anotherCouldSucceed;
        this.spin = spin;
    }

    /** A condition on which nobody spins, and no waiter passes a signal on. */
    public static EventCount plain(Platform platform) {
        return new EventCount(platform, () -> Order.OLDEST_FIRST, () -> false, null);
    }

    /** Makes sure that some waiter, if there is any, makes another attempt. */
    public void signal() {
        if (wouldWake()) {
            wakeSearcher();
        }
    }

    /** Whether a {@link #signal} would have a thread to wake. */
    public boolean wouldWake() {
        long seen = state.getVolatile();
        return seen >= WAITER && (seen & SEARCHER) == 0;
    }

    /** Makes sure that every waiter makes another attempt. */
    public void signalAll() {
        if (state.getVolatile() >= WAITER) {
            // Counted first, or threads that wake and join the list again could keep this loop going.
            for (int left = waiters.size(); left > 0; left--) {
                tryWake(waiters.poll(false), Status.RELEASED);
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
                if (spin != null && spin.spinner.isWorthwhile()) {
                    searching = searching || tryStartSearching();
                    result = spinAlone(spin, attempt);
                    if (result != null) {
                        break;
                    }
                }
                Waiter self = joinList(searching);
                try {
                    result = attempt.get(); // Invariant 2.
                    if (result != null) {
                        break;
                    }
                    timeIsUp = !park(self, start, nanos);
                } finally {
                    searching = leaveList(self);
                }
                result = attempt.get(); // Even if the time is up, since a slow searcher may have held back a signal.
            }
            return result;
        } finally {
            if (searching) {
                stopSearching();
            }
            if (wouldWake() && shouldPassSignalOn()) { // Invariant 3.
                wakeSearcher();
            }
        }
    }

    private boolean shouldPassSignalOn() {
        try {
            return anotherCouldSucceed.getAsBoolean();
        } catch (Error thrown) { // The caller may hold a result, which it must not lose.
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

    /** Spins unless another waiter is spinning. On one processor a spin is a yield, which any number may make. */
    private <T> @Nullable T spinAlone(Spin how, Supplier<@Nullable T> attempt) {
        if (!platform.hasOneProcessor() && !spinState.compareAndSet(SPINNING, 0, 1)) {
            return null;
        }
        try {
            long consumed = how.consumed.getAsLong();
            long run = consumed - spinState.getOpaque(CONSUMED_AT_LAST_SPIN);
            spinState.setOpaque(CONSUMED_AT_LAST_SPIN, consumed);
            return how.spinner.spin(attempt, run, how.produced);
        } finally {
            spinState.setOpaque(SPINNING, 0); // Opaque: at worst a waiter parks that could have spun.
        }
    }

    private Waiter joinList(boolean searching) {
        Waiter self = new Waiter();
        state.getAndAdd(WAITER);
        waiters.add(self);
        if (searching) {
            stopSearching();
        }
        return self;
    }

    /** Returns false if the time ran out. */
    private boolean park(Waiter self, long start, long nanos) throws InterruptedException {
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long remaining = platform.remaining(start, nanos);
            if (remaining <= 0) {
                return false;
            }
            if (!self.isWaiting()) {
                return true;
            }
            platform.park(this, remaining);
        }
    }

    /** Returns whether a signaller had made this waiter the searcher. */
    private boolean leaveList(Waiter self) {
        if (!tryEndWait(self, Status.RELEASED)) {
            return self.status.get() == Status.WOKEN_TO_SEARCH;
        }
        waiters.remove(self);
        return false;
    }

    private void wakeSearcher() {
        boolean newest = order.get() == Order.NEWEST_FIRST; // First, since nothing may throw while the bit is set.
        // The list is read again after each stopSearching, since a signal may have been skipped while the bit was set.
        while (waiters.size() > 0 && tryStartSearching()) {
            if (tryWake(waiters.poll(newest), Status.WOKEN_TO_SEARCH)) {
                return;
            }
            stopSearching();
        }
    }

    private boolean tryWake(@Nullable Waiter waiter, Status status) {
        if (waiter == null || !tryEndWait(waiter, status)) {
            return false;
        }
        platform.unpark(waiter.thread);
        return true;
    }

    /** Of a signaller and the waiter itself, exactly one succeeds. */
    private boolean tryEndWait(Waiter waiter, Status status) {
        if (waiter.isWaiting() && waiter.status.compareAndSet(Status.WAITING, status)) {
            state.getAndAdd(-WAITER);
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
}
