package dev.sluice.internal.executor;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.Rejection;
import dev.sluice.internal.task.CompletableTask;
import dev.sluice.internal.task.DeadlineCallable;
import dev.sluice.internal.task.ExpirySweep;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.AdaptiveSpinner;
import org.jspecify.annotations.Nullable;

/**
 * Where a submitted task waits for a thread: a pool's own queue, a lane, a key or the task scheduler. Decorators,
 * deadlines and reject handlers are written once, against this.
 */
public interface SubmitTarget extends CompletableTask.Owner {

    ExecutorContext context();

    /** Admits a task that has just been submitted. It checks for stack space. */
    default AdmissionResult admitNew(Runnable task) {
        StackSpace.check();
        return admit(task);
    }

    /** Admits a task by the present state, as a submitter must that has been woken or has made room. */
    AdmissionResult admit(Runnable task);

    /** Repeats {@link #admit} until the result is not "full". Returns null if the time ran out. */
    @Nullable
    AdmissionResult awaitRoom(Runnable task, long nanos) throws InterruptedException;

    /** The task to evict for a new one, if there is any. */
    @Nullable
    Runnable oldest();

    /** Takes out what {@link #oldest} has returned, and records it as discarded. Returns false if it has gone. */
    default boolean evict(Runnable oldest) {
        return remove(oldest, Ending.DISCARDED);
    }

    /** How many tasks were waiting at a rejection, which was for being {@code full} or for another reason. */
    int queued(PoolConfig config, boolean full);

    /** For a rejection's message: the numbers that reached their limits. */
    String describeLoad(Rejection rejection);

    /** Why a task that is rejected here must not be run by its caller or another executor; or null if it may be. */
    default @Nullable String whyNotForwardable() {
        return null;
    }

    /** The sweep of the queue in which admitted tasks wait, if that is a built-in one. */
    default @Nullable ExpirySweep expirySweep() {
        return null;
    }

    /** The deadlines of a task that brings none of its own. */
    default Deadlines deadlines() {
        return context().config().deadlines();
    }

    /** For a target whose tasks must not expire while they wait. */
    default Deadlines runLimitOnly() {
        return DeadlineCallable.withoutQueueLimit(context().config().deadlines());
    }

    @Override
    default Platform platform() {
        return context().platform();
    }

    @Override
    default AdaptiveSpinner spinner() {
        return context().spinner();
    }

    @Override
    default void onUnobservedExpiry(Throwable cause) {
        context().logUnobservedInBackground(cause);
    }

    @Override
    default void completeLater(CompletableTask<?> task) {
        context().recovery().completeLater(task);
    }
}
