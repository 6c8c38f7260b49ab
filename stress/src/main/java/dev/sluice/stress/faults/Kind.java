package dev.sluice.stress.faults;

/** Where the errors come from. */
enum Kind {
    /** An {@link InjectedError} at each site that a script reaches. */
    ALLOCATIONS,
    /** A {@link StackOverflow} in each step. */
    STACK,
    /** A {@link FullHeap} at a random moment. */
    HEAP
}
