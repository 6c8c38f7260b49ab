package dev.sluice.api;

/** The levels of a pool that was built with {@code priorities()}. See {@link Pool#priority}. */
public enum Priority {
    /** Goes first: 16 of every 21 starts while all three levels are waiting. */
    HIGH,
    /** The level of tasks that are given to the pool itself: 4 of every 21. */
    NORMAL,
    /** Goes last, but never starves: 1 of every 21. */
    LOW
}
