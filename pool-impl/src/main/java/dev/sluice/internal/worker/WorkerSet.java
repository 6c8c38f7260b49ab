package dev.sluice.internal.worker;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import dev.sluice.api.Ending;
import dev.sluice.internal.stats.WorkerCounters;
import dev.sluice.internal.util.PaddedLongs;
import dev.sluice.internal.util.Platform;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers, and the totals of those that have retired. Readers take no lock.
 *
 * <p>The first few hundred reused threads are <em>listed</em>. Each has counters of its own, which a reader sums. The
 * list and the totals are replaced together, so a reader counts each worker exactly once. All other workers are in the
 * <em>overflow</em>, and add to shared totals. So starting, retiring and admitting cost the same among a hundred thousand
 * threads as among a few. A pool needs that many threads only if its tasks block, which costs far more than that add.
 *
 * <p>If workers are listed, only one thread at a time may add or remove one.
 */
public final class WorkerSet {

    private static final int MAX_LISTED = 256;

    // The shared totals start with the kinds of WorkerCounters. The overflow's first credits come next.
    private static final int FIRST_CREDITS = WorkerCounters.KINDS;
    private static final int RETIRED = FIRST_CREDITS + 1;
    private static final int STARTED = RETIRED + 1;

    /** An immutable list of workers, and the totals of those that have left it. */
    @SuppressWarnings("ArrayRecordComponent") // Arrays can be walked without allocating.
    private record Listed(WorkerState[] workers, long[] retiredFinishes, long retiredCredits) {

        Listed with(WorkerState worker) {
            return new Listed(ObjectArrays.concat(workers, worker), retiredFinishes, retiredCredits);
        }

        Listed without(WorkerState worker) {
            WorkerState[] others = Arrays.copyOf(workers, workers.length - 1);
            int index = Arrays.asList(workers).indexOf(worker);
            if (index < others.length) {
                others[index] = workers[others.length];
            }
            long[] finishes = new long[WorkerCounters.KINDS];
            Arrays.setAll(
                    finishes, kind -> retiredFinishes[kind] + worker.counters().finished(kind));
            return new Listed(
                    others, finishes, retiredCredits + worker.counters().credits());
        }
    }

    /** See {@link CallbackState}. */
    final AtomicInteger inCallbacks = new AtomicInteger();

    private final boolean listsWorkers;
    private final WorkerList[] overflow;
    private final PaddedLongs totals = new PaddedLongs(STARTED + 1);
    private final AtomicInteger largest = new AtomicInteger();
    private volatile Listed listed = new Listed(new WorkerState[0], new long[WorkerCounters.KINDS], 0);

    /** Workers that each run one task are too short-lived to be listed, and many come and go at once. */
    public WorkerSet(boolean threadPerTask, Platform platform) {
        listsWorkers = !threadPerTask;
        overflow = new WorkerList[threadPerTask ? platform.stripes() : 1];
        Arrays.setAll(overflow, stripe -> new WorkerList());
    }

    // Changes. Each either succeeds, or throws with the members as they were.

    /**
     * Adds {@code worker}, and runs {@code start}. If that throws, the worker is taken out again. Its credit stays in
     * the totals, which others may have read and which must never fall.
     */
    public void add(WorkerState worker, Runnable start) {
        Listed with = listsWorkers && listed.workers.length < MAX_LISTED ? listed.with(worker) : null;
        Listed ifStartFails = with == null ? null : with.without(worker); // The start may fail for want of memory.
        long serial = totals.getAndAdd(STARTED, 1); // Before the thread runs, since its task may read the size.
        if (with != null) {
            listed = with;
        } else {
            worker.counters().alsoAddTo(totals);
            overflow[(int) (serial % overflow.length)].add(worker);
            if (worker.counters().isIdle()) {
                totals.getAndAdd(FIRST_CREDITS, 1);
            }
        }
        int size = (int) (serial + 1 - retired());
        try {
            start.run();
        } catch (RuntimeException | Error thrown) {
            takeOut(worker, ifStartFails);
            totals.getAndAdd(STARTED, -1);
            throw thrown;
        }
        for (int known = largest.get(); size > known && !largest.compareAndSet(known, size); ) {
            known = largest.get();
        }
    }

    /** For a worker in the overflow, this allocates nothing. */
    public void remove(WorkerState worker) {
        takeOut(worker, worker.list == null ? listed.without(worker) : null);
        totals.getAndAdd(RETIRED, 1);
    }

    private void takeOut(WorkerState worker, @Nullable Listed others) {
        if (others != null) {
            listed = others;
        } else {
            requireNonNull(worker.list).remove(worker);
        }
        worker.retired = true;
    }

    // The members.

    /** Allocates nothing. */
    public void forEach(Consumer<WorkerState> action) {
        for (WorkerState worker : listed.workers) {
            action.accept(worker);
        }
        for (WorkerList stripe : overflow) {
            stripe.forEach(action);
        }
    }

    public List<WorkerState> toList() {
        List<WorkerState> all = new ArrayList<>();
        forEach(all::add);
        return all;
    }

    /** Any worker that passes the test, if there is one. */
    public @Nullable WorkerState find(Predicate<WorkerState> test) {
        WorkerState found = Iterables.find(Arrays.asList(listed.workers), test::test, null);
        for (int stripe = 0; found == null && stripe < overflow.length; stripe++) {
            found = overflow[stripe].find(test);
        }
        return found;
    }

    /** The calling thread's worker, if it is one of these. */
    public @Nullable WorkerState current() {
        return find(worker -> worker.thread() == Thread.currentThread());
    }

    /** What the workers are running, read one by one. */
    public Stream<RunningTask> running() {
        return toList().stream().flatMap(worker -> Stream.ofNullable(worker.running()));
    }

    // Counts.

    public int size() {
        while (true) {
            long started = started();
            long retired = retired();
            if (started() == started) { // Otherwise the workers that retired may include some that were not counted.
                return (int) (started - retired);
            }
        }
    }

    public int largest() {
        return Math.max(largest.get(), size()); // A new worker may ask before its starter has raised the figure.
    }

    public long started() {
        return totals.getVolatile(STARTED);
    }

    public long retired() {
        return totals.getVolatile(RETIRED);
    }

    public int active() {
        return Iterables.size(
                Iterables.filter(toList(), worker -> worker.counters().isActive()));
    }

    /** The workers that have a credit, but are running callbacks. See {@link CallbackState}. */
    public int inCallbacks() {
        return inCallbacks.get();
    }

    /** How many of the pool's own tasks have had this ending on a worker. */
    public long ended(Ending ending) {
        int kind = ending.ordinal();
        Listed now = listed;
        long sum = now.retiredFinishes[kind] + totals.getVolatile(kind);
        for (WorkerState worker : now.workers) {
            sum += worker.counters().finished(kind);
        }
        return sum;
    }

    /** How often any worker has ever become free for an element of the queue. */
    public long credits() {
        Listed now = listed;
        long sum = now.retiredCredits;
        for (int index = 0; index <= FIRST_CREDITS; index++) {
            sum += totals.getVolatile(index);
        }
        for (WorkerState worker : now.workers) {
            sum += worker.counters().credits();
        }
        return sum;
    }
}
