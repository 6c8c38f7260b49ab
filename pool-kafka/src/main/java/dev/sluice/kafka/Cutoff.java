package dev.sluice.kafka;

import java.util.concurrent.atomic.AtomicLong;

/** Which records of one partition may still start a try, by their index. A record that is dropped stays dropped. */
final class Cutoff {

    /** While all may start: one more than the highest index that has. After that: the complement of the first that may not. */
    private final AtomicLong state = new AtomicLong();

    /** Returns false if the record is dropped. It is one step, so that no record starts past {@link #dropUnstarted}. */
    boolean tryStart(long index) {
        long seen = state.get();
        while (seen >= 0 && index >= seen && !state.compareAndSet(seen, index + 1)) {
            seen = state.get();
        }
        return seen >= 0 || index < ~seen;
    }

    boolean isDropped(long index) {
        long seen = state.get();
        return seen < 0 && index >= ~seen;
    }

    /** Drops the records after the last that has started. Once the others are done, none will be handled twice. */
    void dropUnstarted() {
        state.updateAndGet(seen -> seen < 0 ? seen : ~seen);
    }

    void dropAll() {
        state.set(~0L);
    }
}
