package dev.sluice.internal.pool;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.task.FutureHost;
import dev.sluice.internal.task.PromisedTask;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Spinner;
import org.jspecify.annotations.Nullable;

/**
 * A place where tasks wait for a thread: a pool's own queue, a lane, a key or the timers. {@link Intake} and the reject
 * handlers are written once, against this.
 */
public interface Venue extends FutureHost {

    Desk desk();

    Verdict admit(Runnable task);

    /** Admits a task that has just been submitted. One that has waited for a signal must use {@link #admit}. */
    default Verdict admitNew(Runnable task) {
        return admit(task);
    }

    /** The verdict that any task would get now, if this is known to be full. */
    default @Nullable Verdict knownRefusal() {
        return null;
    }

    /** Repeats the admission of {@code task} until it is not refused as full. Returns null if the time ran out. */
    @Nullable
    Verdict awaitRoom(Runnable task, long nanos) throws InterruptedException;

    /** The task to evict for a new one, if there is any. */
    @Nullable
    Runnable oldest();

    /** Takes out what {@link #oldest} has returned, and counts it as discarded. Returns false if it has gone. */
    default boolean evict(Runnable oldest) {
        return remove(oldest, Ending.DISCARDED);
    }

    /** How many tasks were waiting, at a refusal for being {@code full} or for another reason. */
    int queued(PoolConfig config, boolean full);

    /** For a rejection's message: the numbers that met their limits. */
    default String describeLoad(Rejection rejection) {
        int capacity = rejection.config().queueCapacity();
        return rejection.threads() + " of " + rejection.config().maxThreads()
                + (rejection.reason() == RejectReason.FULL
                                && !desk().manager().pause().isOn()
                        ? " threads busy, "
                        : " threads, ")
                + rejection.queued() + (capacity == PoolConfig.UNBOUNDED ? "" : " of " + capacity) + " queued";
    }

    /** Why a task that is refused here may not be run by anybody else; or null if it may. */
    default @Nullable String whyOnlyHere() {
        return null;
    }

    /** The limits on a task here that brings none of its own. */
    default Deadlines deadlines() {
        return desk().config().deadlines();
    }

    default Deadlines runLimitOnly() {
        Deadlines all = desk().config().deadlines();
        return all.isNone() ? all : all.run().map(Deadlines::running).orElse(Deadlines.none());
    }

    @Override
    default Platform platform() {
        return desk().manager().platform();
    }

    @Override
    default Spinner resultSpinner() {
        return desk().manager().resultSpinner();
    }

    @Override
    default void failedUnrun(TaskFuture<?> future, Throwable cause) {
        desk().logUnobservedAside(future, cause);
    }

    @Override
    default void completeLater(PromisedTask<?> task) {
        desk().manager().recovery().completeLater(task);
    }
}
