package dev.sluice.internal.queue;

import dev.sluice.internal.util.Timestamps;

/** Where a consumer is told when the element that it took had arrived. It belongs to one thread. */
public final class EnqueueTime {

    private long time;

    public void set(long stamp) {
        if (time != stamp) { // Untimed tasks then write nothing: submitters may be reading a neighbouring object.
            time = stamp;
        }
    }

    /** Returns the time and forgets it, so that it cannot be mistaken for that of a later element. */
    public long take() {
        long taken = time;
        time = Timestamps.UNKNOWN;
        return taken;
    }
}
