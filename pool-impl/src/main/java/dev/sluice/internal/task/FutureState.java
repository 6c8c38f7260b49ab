package dev.sluice.internal.task;

import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.util.Handles;
import dev.sluice.internal.util.Timestamps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * The state and the outcome of a {@link TaskFuture}.
 *
 * <pre>
 *   WAITING --run-------------&gt; RUNNING
 *           --cancel----------&gt; CANCELLED
 *           --queue deadline--&gt; COMPLETING --&gt; EXPIRED
 *           --fail------------&gt; COMPLETING --&gt; FAILED
 *   RUNNING --the body ends---&gt; COMPLETING --&gt; SUCCEEDED or FAILED
 *           --run deadline----&gt; TIMING_OUT --&gt; FAILED
 *           --cancel(true)----&gt; INTERRUPTING --&gt; CANCELLED
 *           --cancel(false)---&gt; CANCELLED_RUNNING --the body ends--&gt; CANCELLED
 *                                                 --run deadline---&gt; INTERRUPTING
 * </pre>
 */
public class FutureState<T extends @Nullable Object> extends IndexedElement {

    // Not an enum, since storing a reference costs a collector's barrier.
    static final byte WAITING = 0;
    static final byte RUNNING = 1;
    // Done from here on.
    static final byte COMPLETING = 2;
    static final byte TIMING_OUT = 3;
    // Published from here on.
    static final byte SUCCEEDED = 4;
    static final byte FAILED = 5;
    static final byte EXPIRED = 6;
    // Cancelled from here on.
    static final byte INTERRUPTING = 7;
    static final byte CANCELLED = 8;
    static final byte CANCELLED_RUNNING = 9;

    private record EnqueuedAt(long time) {}

    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", byte.class);
    private static final VarHandle OUTCOME = Handles.field(MethodHandles.lookup(), "outcome", Object.class);

    static { // The first call through a handle allocates, which cannot be left until the heap is full.
        FutureState<?> linked = new FutureState<>();
        linked.casState(WAITING, RUNNING);
        linked.setRunner(linked.runner());
    }

    private volatile byte state;

    /** In turn: the enqueue time, if any; the running thread; the result or failure, which {@link #currentState} publishes. */
    private @Nullable Object outcome;

    FutureState() {}

    final byte currentState() {
        return state;
    }

    final boolean casState(byte from, byte to) {
        return STATE.compareAndSet(this, from, to);
    }

    /** For the thread whose CAS led to COMPLETING, TIMING_OUT or INTERRUPTING. */
    final void publish(byte finalState, @Nullable Object resultOrFailure) {
        outcome = resultOrFailure;
        state = finalState;
    }

    /** Opaque, since a canceller that has seen RUNNING polls {@link #runner} until this write shows. */
    final void setRunner(@Nullable Thread thread) {
        OUTCOME.setOpaque(this, thread);
    }

    final @Nullable Thread runner() {
        return OUTCOME.getOpaque(this) instanceof Thread thread ? thread : null;
    }

    /** For a queue that cannot store the time itself. A CAS, since another pool may be running this future. */
    public final void setEnqueueTime(long time) {
        OUTCOME.compareAndSet(this, null, new EnqueuedAt(time));
    }

    public final long enqueueTime() {
        return outcome instanceof EnqueuedAt enqueued ? enqueued.time : Timestamps.UNKNOWN;
    }

    public final boolean isDone() {
        return state >= COMPLETING;
    }

    /** Whether the outcome can be read, which is so at most a moment after {@link #isDone}. */
    final boolean isPublished() {
        return state >= SUCCEEDED;
    }

    public final boolean isCancelled() {
        return state >= INTERRUPTING;
    }

    /** What the work returned, once this future has succeeded. */
    @SuppressWarnings({"unchecked", "NullAway"})
    protected final T result() {
        Object value = outcome;
        return value instanceof EnqueuedAt ? null : (T) value; // A late setEnqueueTime can replace a null result.
    }

    /** Null unless this future has failed or expired. */
    public final @Nullable Throwable failure() {
        byte current = state;
        return current == FAILED || current == EXPIRED ? (Throwable) outcome : null;
    }

    /** Never throws: with no memory for a {@code CancellationException}, it returns that error instead. */
    protected final @Nullable Throwable failureOrCancellation() {
        try {
            return isCancelled() ? cancellation() : failure();
        } catch (OutOfMemoryError noMemory) {
            return noMemory;
        }
    }

    static CancellationException cancellation() {
        return new CancellationException("the task was cancelled, or its pool discarded it or was stopped");
    }
}
