package dev.sluice.internal.pool;

import com.google.common.collect.ObjectArrays;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workers, and the totals of those who have left. It is replaced whole at each change, so a reader needs no lock
 * and counts each worker's endings exactly once. Only the {@link Crowd}, which keeps its own totals, changes in place.
 */
final class Roster {

    static final Roster EMPTY = new Roster(new Worker[0], null, new long[Tally.OUTCOMES + 1], 0, 0, 0);

    private static final int MOST_LISTED = 256;
    private static final int TURNS = Tally.OUTCOMES;

    private final Worker[] listed;
    private final @Nullable Crowd crowd;

    /** The outcomes, and then the turns, of listed workers who have left and of crowds that have emptied. */
    private final long[] ofRetired;

    private final int size;
    private final long retired;
    private final int largest;

    private Roster(Worker[] listed, @Nullable Crowd crowd, long[] ofRetired, int size, long retired, int largest) {
        this.listed = listed;
        this.crowd = crowd;
        this.ofRetired = ofRetired;
        this.size = size;
        this.retired = retired;
        this.largest = Math.max(largest, size);
    }

    /** The roster with {@code worker}, and what to go back to if its thread fails to start. */
    record Joining(Roster with, Roster afterFalseStart) {}

    /** Makes both at once, since a failure may well be for want of memory. A turn that may have been seen stays. */
    Joining join(Worker worker, boolean virtual) {
        if (!virtual && listed.length < MOST_LISTED) {
            return new Joining(
                    new Roster(ObjectArrays.concat(listed, worker), crowd, ofRetired, size + 1, retired, largest),
                    new Roster(listed, crowd, plus(worker.tally()), size, retired, largest));
        }
        Crowd joined = crowd == null ? new Crowd() : crowd;
        Joining joining = new Joining(
                new Roster(listed, joined, ofRetired, size + 1, retired, largest),
                new Roster(listed, joined, ofRetired, size, retired, largest));
        try {
            joined.add(worker);
        } catch (Error noMemory) { // A map grows after it has added.
            joined.remove(worker);
            throw noMemory;
        }
        return joining;
    }

    boolean leaveCrowd(Worker worker) {
        return crowd != null && crowd.remove(worker);
    }

    Roster without(Worker worker) {
        if (crowd != null && crowd.workers().contains(worker)) {
            // An empty crowd is let go, since its set never shrinks and every reader would go on walking it.
            Roster rest = size - 1 == listed.length
                    ? new Roster(listed, null, plus(crowd::ended, crowd.turns()), size - 1, retired + 1, largest)
                    : new Roster(listed, crowd, ofRetired, size - 1, retired + 1, largest);
            crowd.remove(worker); // Last, since the rest allocates.
            return rest;
        }
        Worker[] others = Arrays.copyOf(listed, listed.length - 1);
        int index = Arrays.asList(listed).indexOf(worker);
        if (index < others.length) {
            others[index] = listed[others.length];
        }
        return new Roster(others, crowd, plus(worker.tally()), size - 1, retired + 1, largest);
    }

    private long[] plus(Tally tally) {
        return plus(tally::ended, tally.turns());
    }

    private long[] plus(IntToLongFunction ended, long turns) {
        long[] totals = new long[ofRetired.length];
        Arrays.setAll(totals, index -> ofRetired[index] + (index == TURNS ? turns : ended.applyAsLong(index)));
        return totals;
    }

    /** Allocates nothing, unless there is a crowd. */
    void forEach(Consumer<Worker> action) {
        for (Worker worker : listed) {
            action.accept(worker);
        }
        if (crowd != null) {
            crowd.workers().forEach(action);
        }
    }

    Stream<Worker> workers() {
        return crowd == null ? Arrays.stream(listed) : Stream.concat(Arrays.stream(listed), crowd.workers().stream());
    }

    int size() {
        return size;
    }

    int largest() {
        return largest;
    }

    long retired() {
        return retired;
    }

    int active() {
        return (int) workers().filter(worker -> worker.tally().isActive()).count();
    }

    /** Tasks begun by the present workers. */
    long started() {
        return workers().mapToLong(worker -> worker.tally().started()).sum();
    }

    long ended(int outcome) {
        long sum = ofRetired[outcome] + (crowd == null ? 0 : crowd.ended(outcome));
        for (Worker worker : listed) {
            sum += worker.tally().ended(outcome);
        }
        return sum;
    }

    long turns() {
        long sum = ofRetired[TURNS] + (crowd == null ? 0 : crowd.turns());
        for (Worker worker : listed) {
            sum += worker.tally().turns();
        }
        return sum;
    }
}
