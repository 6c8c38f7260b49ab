package dev.sluice.internal.workqueue;

import dev.sluice.internal.queue.PairingHeap;
import dev.sluice.internal.queue.VirtualTime;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.SpinParkLock;
import org.jspecify.annotations.Nullable;

/**
 * Ranks the sources that compete for workers by the time that they have used. No method throws.
 *
 * <p>A source is <em>listed</em> when it queues a token while another wants a worker. So a pool whose children do not compete
 * never takes this lock. It stays listed while a worker has its token in hand, or it would lose its turn each time. It leaves
 * when it is found to need no worker. The list only guides the order: one that is missing from it still has its token.
 */
public final class TokenOrder {

    private final SpinParkLock lock;
    private final PairingHeap<WorkSource> competing = new PairingHeap<>();
    private final VirtualTime time = new VirtualTime();

    /** Written under the lock. A stale read without it costs at most one turn out of order. */
    private volatile int listed;

    private int turnsRunning;
    private long lastTurnEnded;

    TokenOrder(AdaptiveSpinner spinner) {
        lock = new SpinParkLock(spinner);
    }

    /** Called before the token is queued, so that the drain which takes it comes later, and can unlist it. */
    void onQueuing(WorkSource source, boolean otherTokens) {
        if (!source.listed && (otherTokens || listed > 0)) {
            setListed(source, true);
        }
    }

    public void unlist(WorkSource source) {
        if (source.listed) {
            setListed(source, false);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The lock is held.
    private void setListed(WorkSource source, boolean wanted) {
        lock.lock();
        if (source.listed != wanted) {
            source.listed = wanted;
            listed += wanted ? 1 : -1;
            rankAgain(source);
        }
        lock.unlock();
    }

    public boolean hasRival(WorkSource source) {
        return source.listed && listed > 1;
    }

    /** For a worker that has taken this token: joins and returns the source that has used the least time, if that is less. */
    public @Nullable WorkSource joinLessUsed(WorkSource taken) {
        while (time.hasUsedMore(taken.account)) { // Without the lock, like the count.
            lock.lock();
            WorkSource less = lessUsedThan(taken);
            lock.unlock();
            if (less == null || less.tryJoin()) {
                return less;
            }
            unlist(less);
        }
        return null;
    }

    private @Nullable WorkSource lessUsedThan(WorkSource source) {
        WorkSource first = competing.first();
        return first != null && time.hasUsedMore(source.account, first.account) ? first : null;
    }

    /** Charges an estimate for a turn, and returns it for {@link #endTurn}. */
    public long startTurn(WorkSource source, long nanoTime) {
        lock.lock();
        // The time since the last turn went to the pool's own tasks, or to no competition. Leads must lapse meanwhile.
        if (turnsRunning++ == 0) {
            time.advance(nanoTime - lastTurnEnded);
        }
        long estimate = time.start(source.account, lessUsedThan(source) == null);
        rankAgain(source);
        lock.unlock();
        return estimate;
    }

    public void endTurn(WorkSource source, long estimate, long nanos, long nanoTime) {
        lock.lock();
        turnsRunning--;
        lastTurnEnded = nanoTime;
        time.end(source.account, estimate, nanos, listed + 1);
        rankAgain(source);
        lock.unlock();
    }

    private void rankAgain(WorkSource source) {
        if (source.listed) {
            competing.put(source.account, time.rank(source.account));
        } else {
            source.account.leave();
        }
    }
}
