package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.pool.Account;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Venue;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.wait.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The place of one task in the order of its key, from its submission on. {@link Keys} has the invariants. */
final class Entry extends Ticket implements Venue, Account {

    // The stages, after 0 for one that is still outside.
    private static final int WAITING = 1;
    private static final int CLAIMED = 2;
    private static final int FINISHED = 3;

    private static final VarHandle STAGE = Handles.field(MethodHandles.lookup(), "stage", int.class);

    final Object key;
    final Mailbox.Stripe stripe;

    @Nullable
    Entry previous;

    @Nullable
    Entry next;

    /** Whether its failure halted its key. Only its worker uses this. */
    boolean haltedKey;

    /** Which bound its last admission met. Only its submitter uses this. */
    boolean foundKeyFull;

    private final Keys keys;
    private @Nullable Runnable task;
    private @Nullable Mailbox mailbox;
    private long arrival;
    private volatile int stage;

    Entry(Keys keys, Object key, Mailbox.Stripe stripe) {
        this.keys = keys;
        this.key = key;
        this.stripe = stripe;
    }

    void enter(Mailbox entered) {
        mailbox = entered;
        stage = WAITING;
    }

    boolean claim() {
        return STAGE.compareAndSet(this, WAITING, CLAIMED);
    }

    boolean isClaimed() {
        return stage >= CLAIMED;
    }

    boolean isFinished() {
        return stage == FINISHED;
    }

    Runnable task() {
        return requireNonNull(task);
    }

    Mailbox mailbox() {
        return requireNonNull(mailbox);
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
        return keys.awaitRoom(this, submitted, nanos);
    }

    /** The oldest of this key, so that evicting it leaves every key in order. */
    @Override
    public @Nullable Runnable oldest() {
        Entry oldest = oldestOfKey();
        return oldest == null ? null : oldest.task;
    }

    private @Nullable Entry oldestOfKey() {
        synchronized (stripe) {
            Mailbox ofKey = stripe.get(key);
            return ofKey == null ? null : ofKey.oldestWaiting();
        }
    }

    /** The task is this entry's own, or else the one that it is to evict. */
    @Override
    public boolean remove(Runnable removed, Ending ending) {
        Entry entry = ending == Ending.DISCARDED ? oldestOfKey() : this;
        if (entry == null || entry.task != removed || !keys.takeOut(entry)) {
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

    @Override
    public void count(Ending ending) {
        STAGE.setOpaque(this, FINISHED); // Opaque: the atomic add to the quota, which comes next, publishes it.
        keys.finish(this, ending);
    }
}
