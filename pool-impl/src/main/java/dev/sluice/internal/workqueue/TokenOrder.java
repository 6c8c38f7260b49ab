package dev.sluice.internal.workqueue;

import dev.sluice.internal.queue.PairingHeap;
import dev.sluice.internal.queue.VirtualTime;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.SpinParkLock;
import org.jspecify.annotations.Nullable;

/**
 * Ranks the sources whose tokens are queued by the time that they have used. No method throws.
 *
 * <p>A token that finds no other in the queue is not listed, and a turn that no other token waits for is not charged. So a
 * pool whose children do not compete never takes this lock. An unlisted token loses nothing, since it is taken first.
 */
public final class TokenOrder {

    private final SpinParkLock lock;
    private final PairingHeap<WorkSource> waiting = new PairingHeap<>();
    private final VirtualTime time = new VirtualTime();

    private int listed;
    private int turnsRunning;
    private long lastTurnEnded;

    TokenOrder(AdaptiveSpinner spinner) {
        lock = new SpinParkLock(spinner);
    }

    /** For whoever holds the token, just before it is queued. */
    void list(WorkSource source) {
        source.listed = true;
        lock.lock();
        waiting.put(source.account, time.rank(source.account));
        listed++;
        lock.unlock();
    }

    /** For whoever has taken the token out of the queue. */
    void unlist(WorkSource source) {
        if (source.listed) {
            source.listed = false;
            lock.lock();
            source.account.leave();
            listed--;
            lock.unlock();
        }
    }

    /** The waiting source that has used the least time, if that is less than {@code source} has. */
    @Nullable
    WorkSource furthestBehind(WorkSource source) {
        if (!time.isAhead(source.account)) { // Without the lock: a stale read costs at most one turn out of order.
            return null;
        }
        lock.lock();
        WorkSource behind = behind(source);
        lock.unlock();
        return behind;
    }

    private @Nullable WorkSource behind(WorkSource source) {
        WorkSource first = waiting.first();
        return first != null && time.isAhead(source.account, first.account) ? first : null;
    }

    /** Charges an estimate for a turn, and returns it for {@link #endTurn}. */
    public long startTurn(WorkSource source, long nanoTime) {
        lock.lock();
        if (turnsRunning++ == 0) { // Or a lead would still count after hours in which sources did not compete.
            time.advance(nanoTime - lastTurnEnded);
        }
        long estimate = time.start(source.account, behind(source) == null);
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
        if (source.account.isIn(waiting)) {
            waiting.put(source.account, time.rank(source.account));
        }
    }
}
