package dev.sluice.stress;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;

/** Measures the heap. */
public final class Heap {
    /** Bytes in a megabyte. */
    public static final double MEGABYTE = 1 << 20;

    private Heap() {}

    /** The bytes that are still in use after a full collection. */
    public static long live() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }
}
