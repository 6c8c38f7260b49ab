package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.util.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The place of one task in the order of its key, from its submission on. {@link KeyScheduler} has the lock and the
 * invariants. No field is final, which would cost a barrier in the constructor; the queue or the lock publishes them.
 */
final class KeyedTask extends IndexedElement implements SubmitTarget {

    private static final VarHandle FINISHED = Handles.field(MethodHandles.lookup(), "finished", boolean.class);

    private static final VarHandle CLAIMED = Handles.field(MethodHandles.lookup(), "claimed", boolean.class);

    /** Stands for its key: see {@link KeyInterner}. */
    Object token;

    @Nullable
    KeyQueue keyQueue;

    @Nullable
    KeyedTask previous;

    /** Volatile, since the worker that is running this entry follows it without the lock. */
    volatile @Nullable KeyedTask next;

    /** Whether somebody has it, to run it or to take it out. Only an entry behind a running one needs {@link #claim}. */
    boolean claimed;

    /** Whether it has failed, and halted its key for that. */
    boolean halts;

    /** Which bound its last admission met. Only its submitter uses this. */
    boolean foundKeyFull;

    @SuppressWarnings("FieldCanBeFinal")
    private KeyedExecutorImpl keys;

    private @Nullable Runnable task;
    private long enqueueTime;

    @SuppressWarnings("UnusedVariable") // Through its handle.
    private boolean finished;

    @SuppressWarnings("UnusedVariable") // Only there for prefetch to write.
    private boolean fetched;

    KeyedTask(KeyedExecutorImpl keys, Object token) {
        this.keys = keys;
        this.token = token;
    }

    /** The first call through a handle allocates, which must not happen in the middle of a hand-over. */
    static void linkHandles(KeyedExecutorImpl keys) {
        KeyedTask unused = new KeyedTask(keys, keys);
        unused.claim();
        unused.finish();
        unused.isFinished();
    }

    /** An entry mostly spans two cache lines. This writes to its first and reads from its last. */
    @Override
    protected void prefetch() {
        fetched = task != null;
    }

    boolean claim() {
        return CLAIMED.compareAndSet(this, false, true);
    }

    /** Opaque: the atomic add to the quota, which comes next, publishes it. */
    void finish() {
        FINISHED.setOpaque(this, true);
    }

    boolean isFinished() {
        return (boolean) FINISHED.getVolatile(this);
    }

    Runnable task() {
        return requireNonNull(task);
    }

    long arrival() {
        return enqueueTime;
    }

    @Override
    public ExecutorContext context() {
        return keys.context();
    }

    @Override
    public AdmissionResult admit(Runnable submitted) {
        task = submitted;
        enqueueTime = keys.context().enqueueTimeNow();
        return keys.admit(this);
    }

    @Override
    public @Nullable AdmissionResult awaitRoom(Runnable submitted, long nanos) throws InterruptedException {
        return keys.awaitRoom(this, nanos);
    }

    @Override
    public void onRunDeadline() {
        keys.haltIfAsked(this);
    }

    /** The oldest of this key, so that evicting it leaves every key in order. */
    @Override
    public @Nullable Runnable oldest() {
        return keys.scheduler.oldestWaiting(token).map(KeyedTask::task).orElse(null);
    }

    @Override
    public boolean evict(Runnable oldest) {
        return remove(keys.scheduler.oldestWaiting(token).orElse(null), oldest, Ending.DISCARDED);
    }

    @Override
    public boolean remove(Runnable removed, Ending ending) {
        return remove(this, removed, ending);
    }

    private boolean remove(@Nullable KeyedTask entry, Runnable removed, Ending ending) {
        if (entry == null || entry.task != removed || !keys.scheduler.takeOut(entry)) {
            return false;
        }
        keys.recordRemoved(ending);
        return true;
    }

    @Override
    public int queued(PoolConfig config, boolean full) {
        return Ints.saturatedCast(keys.queued());
    }

    @Override
    public String describeLoad(Rejection rejection) {
        if (rejection.reason() != RejectReason.FULL) {
            return keys.unfinished() + " pending";
        }
        return foundKeyFull
                ? "this key's pending tasks have reached capacityPerKey " + keys.capacityPerKey()
                : "its pending tasks have reached capacity "
                        + rejection.config().queueCapacity();
    }

    @Override
    public String whyNotForwardable() {
        return "A keyed task cannot be run by its caller or by another executor, which would put it out of order.";
    }

    /** A task that expired would leave a gap in its key's order, so only the run limit applies. */
    @Override
    public Deadlines deadlines() {
        return runLimitOnly();
    }
}
