package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.util.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * One task's place in the order of its key. It changes under the lock of {@link KeyQueues}, except where noted. No field
 * is final, which would cost a barrier in the constructor: the incoming queue or the lock publishes them.
 */
class KeyedTask extends IndexedElement {

    private static final VarHandle FINISHED = Handles.field(MethodHandles.lookup(), "finished", boolean.class);

    static { // The first call through a handle allocates.
        KeyedTask linked = new KeyedTask("");
        linked.markFinished();
        linked.isFinished();
    }

    /** See {@link KeyInterner}. */
    Object keyId;

    /** Set by the submitter, before it adds this task. */
    @Nullable
    Runnable runnable;

    long enqueueTime;

    /** The key queue that holds this task, if any does. */
    @Nullable
    KeyQueue keyQueue;

    @Nullable
    KeyedTask previous;

    @Nullable
    KeyedTask next;

    /** For its {@link KeyOrder}: its place among all tasks, or what it was charged at its start. One field keeps it small. */
    long orderNote;

    /** Whether a worker has taken this task to run it. */
    boolean claimed;

    /** Whether it has left its worker, and is to be ended by whoever ends its stage. Only that worker uses this. */
    boolean detached;

    /** Whether it goes ahead of its key's other tasks, and resumes the key. */
    boolean isRetry;

    /** Kept until the task ends, if its key can halt. */
    @Nullable
    RepeatableWork work;

    /** Whether this task has failed, and so halted its key. */
    boolean haltedKey;

    @SuppressWarnings("UnusedVariable") // Through its handle.
    private boolean finished;

    @SuppressWarnings("UnusedVariable") // Only there for prefetch to write.
    private boolean fetched;

    KeyedTask(Object keyId) {
        this.keyId = keyId;
    }

    /** This object mostly spans two cache lines. This writes to the first and reads from the last. */
    @Override
    protected void prefetch() {
        fetched = runnable != null;
    }

    /** Takes no lock. Opaque, since the release of the task's permit comes next and publishes it. */
    final void markFinished() {
        FINISHED.setOpaque(this, true);
    }

    final boolean isFinished() {
        return (boolean) FINISHED.getVolatile(this);
    }

    final Runnable runnable() {
        return requireNonNull(runnable);
    }
}
