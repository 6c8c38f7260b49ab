package dev.sluice.internal.pool;

import dev.sluice.internal.time.Clockwork;
import dev.sluice.internal.time.PlainAlarm;
import dev.sluice.internal.wait.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Ends a virtual worker's wait when its keep-alive is up. A timed park would set and cancel a timer for each task; this
 * alarm stays set while the worker is busy, and at worst ends a later wait early.
 *
 * <p>The worker connects its doorbell and then reads the flag; the alarm clears the flag and then rings the doorbell. So
 * the worker either sets the alarm again or is interrupted.
 */
final class Reminder extends PlainAlarm {

    private final Manager manager;
    private final Worker worker;
    private final Clockwork clockwork;
    private volatile boolean pending;

    Reminder(Manager manager, Worker worker) {
        this(manager, worker, manager.clocks().named("keep-alive"));
    }

    private Reminder(Manager manager, Worker worker, Clockwork clockwork) {
        super(clockwork);
        this.manager = manager;
        this.worker = worker;
        this.clockwork = clockwork;
    }

    /** Like {@link WorkQueue#await}. */
    @Nullable
    Runnable await(long nanos) {
        worker.doorbell().connect(this);
        try {
            return manager.queue().await(worker, ringsWithin(nanos) ? Platform.FOREVER : nanos);
        } finally {
            worker.doorbell().disconnect(this);
        }
    }

    private boolean ringsWithin(long nanos) {
        long due = clockwork.after(nanos);
        if (pending && time() <= due) {
            return true;
        }
        clockwork.unset(this); // The keep-alive may have been shortened.
        pending = true;
        try {
            return setFor(due, clockwork);
        } catch (RuntimeException | Error noThread) {
            pending = false;
            return false;
        }
    }

    @Override
    public void ring() {
        pending = false;
        worker.interruptIn(this);
    }

    void cancel() {
        clockwork.cancel(this);
    }
}
