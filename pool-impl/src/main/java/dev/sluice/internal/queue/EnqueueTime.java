package dev.sluice.internal.queue;

import dev.sluice.internal.util.Timestamps;

/** Holds the enqueue time of the element that a worker took last. It belongs to that thread. */
public final class EnqueueTime {

    private long time;

    public void set(long timestamp) {
        if (time != timestamp) { // Untimed tasks then write nothing: submitters may be reading a neighbouring object.
            time = timestamp;
        }
    }

    /** Returns the time and forgets it, so that it cannot be mistaken for that of a later element. */
    public long take() {
        long taken = time;
        time = Timestamps.UNKNOWN;
        return taken;
    }
}
