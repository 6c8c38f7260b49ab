package dev.sluice.internal.pool;

import com.google.common.collect.ObjectArrays;
import java.util.Arrays;
import java.util.List;

/**
 * The workers, and the totals of those who have left. It is immutable and replaced whole, so a reader needs no lock
 * and counts each worker exactly once.
 */
final class Roster {

    static final Roster EMPTY = new Roster(new Worker[0], new long[Tally.ENDINGS], 0, 0, 0);

    private final Worker[] workers;
    private final long[] endedByRetired;
    private final long turnsOfRetired;
    private final long retired;
    private final int largest;

    private Roster(Worker[] workers, long[] endedByRetired, long turnsOfRetired, long retired, int largest) {
        this.workers = workers;
        this.endedByRetired = endedByRetired;
        this.turnsOfRetired = turnsOfRetired;
        this.retired = retired;
        this.largest = Math.max(largest, workers.length);
    }

    Roster with(Worker worker) {
        return new Roster(ObjectArrays.concat(workers, worker), endedByRetired, turnsOfRetired, retired, largest);
    }

    /** This roster, after {@code worker} failed to join it. Its turn may have been seen, and turns only grow. */
    Roster afterFalseStart(Worker worker) {
        return new Roster(
                workers, endedByRetired, turnsOfRetired + worker.tally().turns(), retired, largest);
    }

    Roster without(Worker worker) {
        Worker[] others = Arrays.copyOf(workers, workers.length - 1);
        int index = workers().indexOf(worker);
        if (index < others.length) {
            others[index] = workers[others.length];
        }
        long[] ended = new long[Tally.ENDINGS];
        Arrays.setAll(ended, ending -> endedByRetired[ending] + worker.tally().ended(ending));
        return new Roster(others, ended, turnsOfRetired + worker.tally().turns(), retired + 1, largest);
    }

    List<Worker> workers() {
        return Arrays.asList(workers);
    }

    int size() {
        return workers.length;
    }

    int largest() {
        return largest;
    }

    long retired() {
        return retired;
    }

    int active() {
        return (int) Arrays.stream(workers)
                .filter(worker -> worker.tally().isActive())
                .count();
    }

    /** Tasks begun by the present workers. */
    long started() {
        return Arrays.stream(workers)
                .mapToLong(worker -> worker.tally().started())
                .sum();
    }

    long ended(int ending) {
        long sum = endedByRetired[ending];
        for (Worker worker : workers) {
            sum += worker.tally().ended(ending);
        }
        return sum;
    }

    long turns() {
        long sum = turnsOfRetired;
        for (Worker worker : workers) {
            sum += worker.tally().turns();
        }
        return sum;
    }
}
