package dev.sluice.internal.worker;

import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import dev.sluice.api.Ending;
import dev.sluice.internal.stats.WorkerCounters;
import dev.sluice.internal.util.PaddedLongs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers, and the totals of those that have retired. One thread at a time changes it; readers take no lock.
 *
 * <p>The first few hundred platform threads are <em>listed</em>. Each has counters of its own, which a reader sums. The
 * list and the totals are replaced together, so a reader counts each worker exactly once. All other workers are in the
 * <em>overflow</em>, a linked list whose members add to shared totals. So starting, retiring and admitting cost the same
 * among a hundred thousand threads as among a few. Tasks that need so many block, which costs far more than that add.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer at a time.
public final class WorkerSet {

    private static final int MAX_LISTED = 256;

    /** The index, after the slots of {@link WorkerCounters}, of the credits that workers started with. */
    private static final int FIRST_CREDITS = WorkerCounters.SLOTS;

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
            long[] finishes = new long[WorkerCounters.SLOTS];
            Arrays.setAll(
                    finishes, slot -> retiredFinishes[slot] + worker.counters().finished(slot));
            return new Listed(
                    others, finishes, retiredCredits + worker.counters().credits());
        }
    }

    /** See {@link CallbackState}. */
    final AtomicInteger inCallbacks = new AtomicInteger();

    private final boolean listsWorkers;
    private final PaddedLongs overflowTotals = new PaddedLongs(FIRST_CREDITS + 1);
    private volatile Listed listed = new Listed(new WorkerState[0], new long[WorkerCounters.SLOTS], 0);

    /** A worker that leaves keeps its link to the older ones, so a reader that stands on it misses none that stay. */
    private volatile @Nullable WorkerState newestInOverflow;

    private volatile int size;
    private volatile int largest;
    private volatile long started;
    private volatile long retired;

    /** Workers that each run one task are too short-lived to be listed. */
    public WorkerSet(boolean threadPerTask) {
        listsWorkers = !threadPerTask;
    }

    // Changes. Each either succeeds, or throws with the members as they were.

    /**
     * Adds {@code worker}, and runs {@code start}. If that throws, the worker is taken out again. Its credit stays in
     * the totals, which others may have read and which must never fall.
     */
    public void add(WorkerState worker, Runnable start) {
        int largestBefore = largest;
        largest = Math.max(largestBefore, ++size); // Before the thread runs, since its task may read these.
        try {
            linkAndStart(worker, start);
        } catch (RuntimeException | Error thrown) {
            size--;
            largest = largestBefore;
            throw thrown;
        }
    }

    private void linkAndStart(WorkerState worker, Runnable start) {
        Listed ifStartFails = null;
        if (listsWorkers && listed.workers.length < MAX_LISTED) {
            Listed with = listed.with(worker);
            ifStartFails = with.without(worker); // Made now, since the start may fail for want of memory.
            listed = with;
        } else {
            link(worker);
        }
        started++;
        try {
            start.run();
        } catch (RuntimeException | Error thrown) {
            started--;
            worker.retired = true;
            if (ifStartFails == null) {
                unlink(worker);
            } else {
                listed = ifStartFails;
            }
            throw thrown;
        }
    }

    /** Like {@link #add} and then {@link #remove}, in one step for readers of the size. Both are in the overflow. */
    public void replace(WorkerState worker, WorkerState successor, Runnable start) {
        linkAndStart(successor, start);
        unlink(worker);
        countRetirement(worker);
    }

    public void remove(WorkerState worker) {
        if (worker.inOverflow) {
            unlink(worker);
        } else {
            listed = listed.without(worker);
        }
        countRetirement(worker);
        size--;
    }

    private void countRetirement(WorkerState worker) {
        worker.retired = true;
        retired++;
    }

    private void link(WorkerState worker) {
        worker.inOverflow = true;
        worker.counters().alsoAddTo(overflowTotals);
        WorkerState older = newestInOverflow;
        worker.older = older;
        if (older != null) {
            older.newer = worker;
        }
        newestInOverflow = worker;
        overflowTotals.getAndAdd(FIRST_CREDITS, worker.counters().credits());
    }

    private void unlink(WorkerState worker) {
        WorkerState older = worker.older;
        if (older != null) {
            older.newer = worker.newer;
        }
        if (worker.newer == null) {
            newestInOverflow = older;
        } else {
            worker.newer.older = older;
        }
        worker.newer = null;
    }

    // The members.

    /** Allocates nothing. */
    public void forEach(Consumer<WorkerState> action) {
        for (WorkerState worker : listed.workers) {
            action.accept(worker);
        }
        for (WorkerState worker = newestInOverflow; worker != null; worker = worker.older) {
            action.accept(worker);
        }
    }

    public List<WorkerState> toList() {
        List<WorkerState> all = new ArrayList<>(size);
        forEach(all::add);
        return all;
    }

    /** The calling thread's worker, if it is one of these. */
    public @Nullable WorkerState current() {
        return Iterables.find(toList(), worker -> worker.thread() == Thread.currentThread(), null);
    }

    /** What the workers are running, read one by one. */
    public Stream<RunningTask> running() {
        return toList().stream().flatMap(worker -> Stream.ofNullable(worker.running()));
    }

    // Counts.

    public int size() {
        return size;
    }

    public int largest() {
        return largest;
    }

    public long started() {
        return started;
    }

    public long retired() {
        return retired;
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
        int slot = ending.ordinal();
        Listed now = listed;
        long sum = now.retiredFinishes[slot] + overflowTotals.getVolatile(slot);
        for (WorkerState worker : now.workers) {
            sum += worker.counters().finished(slot);
        }
        return sum;
    }

    /** How often any worker has ever become free for an element of the queue. */
    public long credits() {
        Listed now = listed;
        long sum = now.retiredCredits;
        for (int index = 0; index <= FIRST_CREDITS; index++) {
            sum += overflowTotals.getVolatile(index);
        }
        for (WorkerState worker : now.workers) {
            sum += worker.counters().credits();
        }
        return sum;
    }
}
