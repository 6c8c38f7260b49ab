package dev.sluice.internal.wait;

/** A bound on unfinished tasks. Taking and giving back are volatile writes, and a refusal is true of some moment. */
public interface Permits {

    boolean tryAcquire();

    /** For a caller that holds a lock, and so must not pause. */
    default boolean tryAcquireAtOnce() {
        return tryAcquire();
    }

    void release(long count);

    /** For a taker that has made room itself, and so must not pause for others to make more. */
    default void noteReturned() {}

    /** At least what was held when this was called, less what has been given back by the time it returns. */
    long held();

    /** Signalled whenever something is given back. */
    EventCount available();
}
