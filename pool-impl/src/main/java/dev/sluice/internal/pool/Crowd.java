package dev.sluice.internal.pool;

import dev.sluice.internal.wait.PaddedLongs;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A pool's virtual workers, or those beyond its first few hundred. They share their counts, so that hiring, retiring and
 * admitting cost the same among a hundred thousand threads as among a few. Tasks that need such threads block, and
 * beside that an atomic add is nothing.
 */
final class Crowd {

    private static final int FIRST_TURNS = Tally.OUTCOMES;

    private final Set<Worker> workers = ConcurrentHashMap.newKeySet();
    private final PaddedLongs counts = new PaddedLongs(FIRST_TURNS + 1);

    void add(Worker worker) {
        workers.add(worker);
        worker.tally().shareWith(this);
        counts.getAndAdd(FIRST_TURNS, worker.tally().turns());
    }

    boolean remove(Worker worker) {
        return workers.remove(worker);
    }

    Set<Worker> workers() {
        return workers;
    }

    void count(int outcome) {
        counts.getAndAdd(outcome, 1);
    }

    long ended(int outcome) {
        return counts.getVolatile(outcome);
    }

    long turns() {
        long sum = 0;
        for (int index = 0; index <= FIRST_TURNS; index++) {
            sum += counts.getVolatile(index);
        }
        return sum;
    }
}
