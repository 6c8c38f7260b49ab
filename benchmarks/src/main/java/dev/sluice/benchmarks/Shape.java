package dev.sluice.benchmarks;

/** What a workload asks of every pool. */
record Shape(int workers, int capacity, WhenFull whenFull) {

    enum WhenFull {
        /** The queue has room for all that the workload ever has in it. */
        NEVER,
        BLOCK,
        DISCARD_OLDEST
    }

    static Shape roomy(int workers, int mostQueued) {
        return new Shape(workers, mostQueued + 1_024, WhenFull.NEVER);
    }
}
