package dev.sluice.internal.queue;

/**
 * Shares threads by the time that is used, among the keys of an executor or the lanes of a pool. This is start-time fair
 * queuing. Each sharer has an {@link Account}, whose <em>tag</em> grows by the nanoseconds that its tasks take, and the lowest
 * tag goes next. The virtual time follows the lowest tag, and a tag's <em>lead</em> is how far it is past that. A tag that has
 * fallen behind is brought up to the virtual time, so an idle sharer saves nothing up. It needs a lock.
 */
public final class VirtualTime {

    /** A smaller lead is noise, and not worth remembering or reordering for. */
    private static final long TOLERANCE = 100_000;

    /** However long a task was, its sharer then waits only until each of the others has used this much. */
    private static final long LONGEST_LEAD = 10_000_000_000L;

    /** A task's time counts for one part in this many of the mean. */
    private static final int SMOOTHING = 4;

    /** What one sharer has used. It is also that sharer's place in a heap. */
    public static final class Account<T> extends PairingHeap.Node<T> {
        private long tag;
        private long meanNanos;
        private boolean charged;

        public Account(T sharer) {
            super(sharer);
        }

        /** How long its tasks have lately taken, or 0 if none has ended. */
        public long meanNanos() {
            return meanNanos;
        }
    }

    private long now;

    /** The rank to wait with. Sharers within their share get the present time, and so go in the order that they came. */
    public long rank(Account<?> account) {
        bringIntoRange(account);
        return hasUsedMore(account) ? account.tag : now;
    }

    private void bringIntoRange(Account<?> account) {
        long lead = account.charged ? Math.max(0, Math.min(account.tag - now, LONGEST_LEAD)) : 0;
        account.tag = now + lead;
    }

    /** Whether {@code account} has used more than its share. */
    public boolean hasUsedMore(Account<?> account) {
        return account.charged && account.tag - now > TOLERANCE;
    }

    /** Whether {@code account} has used more than {@code other}. */
    public boolean hasUsedMore(Account<?> account, Account<?> other) {
        return hasUsedMore(account) && account.tag - other.tag > TOLERANCE;
    }

    /**
     * Charges for a task that starts, and returns the estimate that it charged. If the charge waited for the task's end, one
     * sharer could take every thread meanwhile.
     *
     * @param inTurn whether no lower tag is waiting
     */
    public long start(Account<?> account, boolean inTurn) {
        bringIntoRange(account);
        if (inTurn && hasUsedMore(account)) { // Small leads are left to add up.
            now = account.tag;
        }
        long estimate = Math.min(account.meanNanos, LONGEST_LEAD - (account.tag - now));
        account.tag += estimate;
        account.charged = true;
        return estimate;
    }

    /** Replaces the {@code estimate} for a task by the time that it took. */
    public void end(Account<?> account, long estimate, long nanos, int sharers) {
        account.tag += nanos - estimate;
        boolean isFirstTask = account.meanNanos == 0;
        if (isFirstTask) {
            // New sharers start at the present time. Unless they moved it, a stream of them would starve the rest.
            now += Math.min(nanos, LONGEST_LEAD) / sharers;
            account.meanNanos = nanos;
        } else {
            account.meanNanos += (nanos - account.meanNanos) / SMOOTHING;
        }
    }

    /** Shortens every lead, for a time in which nobody was charged. */
    public void advance(long nanos) {
        now += Math.max(0, Math.min(nanos, LONGEST_LEAD));
    }
}
