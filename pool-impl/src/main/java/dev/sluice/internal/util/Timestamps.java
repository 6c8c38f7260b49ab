package dev.sluice.internal.util;

/** Clock readings that may be missing. A missing one is zero, so a new field or array needs no filling. */
public final class Timestamps {

    public static final long UNKNOWN = 0;

    private Timestamps() {}

    /** Turns a clock reading into a timestamp, which is never {@link #UNKNOWN}. */
    public static long of(long nanoTime) {
        return nanoTime == UNKNOWN ? -1 : nanoTime;
    }
}
