package dev.sluice.internal.wait;

/**
 * A semaphore that bounds unfinished tasks. Acquiring and releasing are volatile writes. An acquire fails only if all
 * permits were held at some moment during the call.
 */
public interface Permits {

    boolean tryAcquire();

    /** For a task that takes the place of one that has ended, even if another has that one's permit by now. */
    default void acquireBeyondLimit() {
        throw new UnsupportedOperationException("these permits are fixed in number");
    }

    /** Whether {@link #tryAcquire} would have succeeded a moment ago. */
    boolean hasRoom();

    void release(long count);

    /** At least what was held when this was called, less what has been released by the time it returns. */
    long held();

    /** Signalled at each release. */
    EventCount available();
}
