package dev.sluice.internal.engine;

import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.workqueue.WorkQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Remembers that a pool is full, so that under overload a rejection need not read every worker's counters to prove it.
 *
 * <p>A submitter stores a marker and then checks the pool. Whoever makes room does so with a volatile write, and then
 * clears the cache. So either the submitter sees the room, or its marker is cleared and it caches nothing. An entry is
 * valid for one control word only, so a change of state, size or settings outdates it too.
 */
public final class FullPoolCache {

    private record Entry(long controlWord, AdmissionResult result) {}

    /** Null, a submitter's marker, or an {@link Entry}. */
    private final AtomicReference<@Nullable Object> state = new AtomicReference<>();

    @Nullable
    AdmissionResult get(long controlWord) {
        return state.get() instanceof Entry entry && entry.controlWord == controlWord ? entry.result : null;
    }

    void putIfStillFull(long controlWord, AdmissionResult result, WorkQueue queue) {
        Object marker = new Object();
        state.set(marker);
        if (queue.isSureToStayFull()) {
            state.compareAndSet(marker, new Entry(controlWord, result));
        }
    }

    public void clear() {
        if (state.get() != null) { // Every task's end comes here, and a read leaves the cache line shared.
            state.set(null);
        }
    }
}
