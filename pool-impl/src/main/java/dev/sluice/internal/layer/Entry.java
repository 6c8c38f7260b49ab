package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Venue;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.wait.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The place of one task in the order of its key, from its submission on. {@link Mailroom} has the lock and the
 * invariants. No field is final, which would cost a barrier in the constructor; the queue or the lock publishes them.
 */
final class Entry extends Ticket implements Venue {

    private static final VarHandle FINISHED = Handles.field(MethodHandles.lookup(), "finished", boolean.class);

    private static final VarHandle CLAIMED = Handles.field(MethodHandles.lookup(), "claimed", boolean.class);

    /** Stands for its key: see {@link KeyTokens}. */
    Object token;

    @Nullable
    Mailbox mailbox;

    @Nullable
    Entry previous;

    /** Volatile, since the worker that is running this entry follows it without the lock. */
    volatile @Nullable Entry next;

    /** Whether somebody has it, to run it or to take it out. Only an entry behind a running one needs {@link #claim}. */
    boolean claimed;

    /** Whether it has failed, and halted its key for that. */
    boolean halts;

    /** Which bound its last admission met. Only its submitter uses this. */
    boolean foundKeyFull;

    @SuppressWarnings("FieldCanBeFinal")
    private Keys keys;

    private @Nullable Runnable task;
    private long arrival;

    @SuppressWarnings("UnusedVariable") // Through its handle.
    private boolean finished;

    @SuppressWarnings("UnusedVariable") // Only there for prefetch to write.
    private boolean fetched;

    Entry(Keys keys, Object token) {
        this.keys = keys;
        this.token = token;
    }

    /** The first call through a handle allocates, which must not happen in the middle of a hand-over. */
    static void linkHandles(Keys keys) {
        Entry unused = new Entry(keys, keys);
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
        return arrival;
    }

    @Override
    public Desk desk() {
        return keys.desk;
    }

    @Override
    public Verdict admit(Runnable submitted) {
        task = submitted;
        arrival = keys.desk.stampNow();
        return keys.admit(this);
    }

    @Override
    public @Nullable Verdict awaitRoom(Runnable submitted, long nanos) throws InterruptedException {
        return keys.awaitRoom(this, nanos);
    }

    @Override
    public void overran() {
        keys.haltIfAsked(this);
    }

    /** The oldest of this key, so that evicting it leaves every key in order. */
    @Override
    public @Nullable Runnable oldest() {
        return keys.mailroom.oldestWaiting(token).map(Entry::task).orElse(null);
    }

    @Override
    public boolean evict(Runnable oldest) {
        return remove(keys.mailroom.oldestWaiting(token).orElse(null), oldest, Ending.DISCARDED);
    }

    @Override
    public boolean remove(Runnable removed, Ending ending) {
        return remove(this, removed, ending);
    }

    private boolean remove(@Nullable Entry entry, Runnable removed, Ending ending) {
        if (entry == null || entry.task != removed || !keys.mailroom.takeOut(entry)) {
            return false;
        }
        keys.discharge(ending);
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
    public String whyOnlyHere() {
        return "A keyed task cannot be run by its caller or by another executor, which would put it out of order.";
    }

    /** A task that expired would leave a gap in its key's order, so only the run limit applies. */
    @Override
    public Deadlines deadlines() {
        return runLimitOnly();
    }
}
