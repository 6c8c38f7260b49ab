package dev.sluice.internal.util;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A few longs with a cache line of their own, so that writing them slows no reader of a neighbouring object. They
 * sit in the middle of an array, since the JVM may reorder fields but not elements.
 */
public final class PaddedLongs {

    private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(long[].class);

    /** About 128 bytes on each side: processors fetch 64-byte lines in pairs. */
    private static final int PAD = 14;

    static { // The first call through a handle allocates, and some of these are first needed to undo a failure.
        PaddedLongs linked = new PaddedLongs(1);
        linked.setOpaque(0, linked.getOpaque(0));
        linked.setRelease(0, 0);
        linked.setVolatile(0, linked.getVolatile(0));
        linked.compareAndSet(0, linked.getAndAdd(0, 0), 0);
    }

    private final long[] cells;

    public PaddedLongs(int count) {
        cells = new long[PAD + count + PAD];
    }

    public long getVolatile(int index) {
        return (long) CELL.getVolatile(cells, PAD + index);
    }

    public long getOpaque(int index) {
        return (long) CELL.getOpaque(cells, PAD + index);
    }

    public void setVolatile(int index, long value) {
        CELL.setVolatile(cells, PAD + index, value);
    }

    public void setRelease(int index, long value) {
        CELL.setRelease(cells, PAD + index, value);
    }

    public void setOpaque(int index, long value) {
        CELL.setOpaque(cells, PAD + index, value);
    }

    public boolean compareAndSet(int index, long expected, long value) {
        return CELL.compareAndSet(cells, PAD + index, expected, value);
    }

    public long getAndAdd(int index, long delta) {
        return (long) CELL.getAndAdd(cells, PAD + index, delta);
    }
}
