package dev.sluice.internal.queue;

/** Where a consumer is told when the element that it took had arrived. It belongs to one thread. */
public final class Arrival {

    /** The time of an element that was not stamped. */
    public static final long UNKNOWN = 0;

    private long time;

    /** Turns a clock reading into a stamp, which is never {@link #UNKNOWN}. */
    public static long stamp(long nanoTime) {
        return nanoTime == UNKNOWN ? -1 : nanoTime;
    }

    public void set(long stamp) {
        if (time != stamp) { // Untimed tasks then write nothing: submitters may be reading a neighbouring object.
            time = stamp;
        }
    }

    /** Returns the time and forgets it, so that it cannot be mistaken for that of a later element. */
    public long take() {
        long taken = time;
        time = UNKNOWN;
        return taken;
    }
}
