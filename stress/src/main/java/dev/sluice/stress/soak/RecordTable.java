package dev.sluice.stress.soak;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** One submitter's task records: an int of {@link Fact} bits for each task. */
final class RecordTable {
    private static final VarHandle ENTRY = MethodHandles.arrayElementVarHandle(int[].class);
    private static final int ONCE_ONLY = Fact.ENDINGS | Fact.HEARD.bit();

    private final int[] entries;
    private final AtomicInteger issued = new AtomicInteger();

    RecordTable(int size) {
        entries = new int[size];
    }

    /** Opens {@code count} entries, and returns the first index. Those from {@link #capacity} on do not exist. */
    int issue(int count) {
        return issued.getAndAdd(count);
    }

    int capacity() {
        return entries.length;
    }

    int size() {
        return Math.min(issued.get(), entries.length);
    }

    void note(int index, Fact fact) {
        int before = (int) ENTRY.getAndBitwiseOr(entries, index, fact.bit());
        if ((before & fact.bit() & ONCE_ONLY) != 0) {
            note(index, Fact.TWICE);
        }
    }

    boolean has(int index, Fact fact) {
        return ((int) ENTRY.getVolatile(entries, index) & fact.bit()) != 0;
    }

    /** Adds up how many tasks have each combination of facts. Call it at rest. */
    void countInto(Map<Integer, Long> histories) {
        int size = size();
        int start = 0;
        for (int index = 1; index <= size; index++) {
            if (index == size || entries[index] != entries[start]) {
                histories.merge(entries[start], (long) index - start, Long::sum);
                start = index;
            }
        }
    }
}
