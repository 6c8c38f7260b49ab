package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.wait.EventCount;
import org.jspecify.annotations.Nullable;

/** The target of one submit, as its reject handler and its future see it. It is also the task, to save an object. */
final class KeyedSubmission extends KeyedTask implements SubmitTarget {

    // How often a submitter looks again if the tasks of other keys can make room for it, since those signal only their
    // own.
    private static final long FIRST_RECHECK_NANOS = 10_000_000;
    private static final long LONGEST_RECHECK_NANOS = 500_000_000;

    /** The bound of its key at which the last admission failed, if any. Only the submitter uses this. */
    KeyBounds.@Nullable Bound bound;

    /** Whether room will then be signalled at its key, and not at the executor. */
    boolean waitsForOwnKey;

    /** For a retry: the failed work that its key must still have. Admission clears it if that is not so. */
    @Nullable
    RepeatableWork retried;

    /** Only the thread that keeps time uses this. */
    private boolean haltedAtDeadline;

    @SuppressWarnings("FieldCanBeFinal") // See KeyedTask.
    private KeyedCore core;

    KeyedSubmission(KeyedCore core, Object keyId) {
        super(keyId);
        this.core = core;
    }

    @Override
    public ExecutorContext context() {
        return core.context();
    }

    @Override
    public AdmissionResult admit(Runnable task) {
        AdmissionResult result = tryAdmit(task);
        if (bound != KeyBounds.Bound.MAX_WAIT || result.reason() != RejectReason.FULL) {
            return result;
        }
        context().onNotAdmitted(result); // The regulator must hear of it, but does not know one key's wait.
        return new AdmissionResult(RejectReason.OVERLOADED, result.threads(), null);
    }

    private AdmissionResult tryAdmit(Runnable task) {
        runnable = task;
        enqueueTime = context().enqueueTimeNow();
        return core.admit(this);
    }

    /** Waits at whichever bound rejected the task last, so that a task that ends need wake only one submitter. */
    @Override
    public @Nullable AdmissionResult awaitRoom(Runnable task, long nanos) throws InterruptedException {
        if (!core.bounds.anyCanBeReached) {
            return core.room().await(() -> tryAdmit(task).unlessFull(), nanos);
        }
        long start = platform().startOfWait(nanos);
        KeyQueue queue = core.queues.addBlockedSubmitter(keyId);
        try {
            for (long recheck = FIRST_RECHECK_NANOS; ; recheck = Math.min(2 * recheck, LONGEST_RECHECK_NANOS)) {
                boolean atKey = waitsForOwnKey;
                long left = platform().remaining(start, nanos);
                long wait = atKey && core.bounds.bulkhead ? Math.min(left, recheck) : left;
                EventCount room = atKey ? requireNonNull(queue.room) : core.room();
                AdmissionResult result = room.await(
                        () -> {
                            AdmissionResult latest = tryAdmit(task);
                            return waitsForOwnKey == atKey ? latest.unlessFull() : latest;
                        },
                        wait);
                if (result == null ? wait == left : result.reason() != RejectReason.FULL) {
                    return result;
                }
            }
        } finally {
            core.queues.removeBlockedSubmitter(queue);
        }
    }

    /** The oldest of this key, so that evicting it affects no other key. */
    @Override
    public @Nullable Runnable oldest() {
        KeyedTask oldest = core.scheduler.firstWaiting(keyId);
        return oldest == null ? null : oldest.runnable;
    }

    @Override
    public boolean evict(Runnable oldest) {
        return remove(core.scheduler.firstWaiting(keyId), oldest, Ending.DISCARDED);
    }

    @Override
    public boolean remove(Runnable task, Ending ending) {
        return remove(this, task, ending);
    }

    private boolean remove(@Nullable KeyedTask task, Runnable expected, Ending ending) {
        if (task == null || task.runnable != expected || !core.recordIf(core.scheduler.remove(task), ending)) {
            return false;
        }
        core.discardHaltedIfShutDown(); // Removing a retry halts its key again.
        return true;
    }

    @Override
    public void onRunDeadline() {
        haltedAtDeadline = core.haltIfWanted(this);
    }

    @Override
    public void afterRunDeadline() {
        if (haltedAtDeadline) {
            Callbacks.run(() -> core.announceHalt(this));
        }
    }

    @Override
    public int queued(PoolConfig config, boolean full) {
        return Ints.saturatedCast(core.queued());
    }

    @Override
    public String describeLoad(Rejection rejection) {
        if (!rejection.reason().isLackOfRoom()) {
            return core.unfinished() + " pending";
        }
        int capacity = rejection.config().queueCapacity();
        return bound != null
                ? core.bounds.describe(bound, capacity)
                : requireNonNullElse(core.describeLaneBound(), "its pending tasks have reached capacity " + capacity);
    }

    @Override
    public String whyNotForwardable() {
        return "A keyed task cannot be run by its caller or by another executor, which would put it out of order.";
    }

    /** A task that expires leaves a gap in its key's order, so only its own submitter may give it a queue limit. */
    @Override
    public Deadlines deadlines() {
        return runLimitOnly();
    }
}
