package dev.sluice.internal.keyed;

import dev.sluice.api.PoolState;
import dev.sluice.internal.lane.TimeSlice;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.worker.WorkerHandle;
import org.jspecify.annotations.Nullable;

/** Runs keyed tasks on one worker for one {@link TimeSlice}. It takes the lock once for each change of key. */
final class SliceRunner {

    private final KeyedCore core;
    private final WorkerHandle worker;
    private final KeyedCore.KeyRecorder recorder;
    private final TimeSlice slice;

    private SliceRunner(KeyedCore core, WorkerHandle worker) {
        this.core = core;
        this.worker = worker;
        recorder = core.new KeyRecorder();
        slice = new TimeSlice(core.context().platform());
    }

    /** Returns false if no task could start. */
    static boolean runSlice(KeyedCore core, WorkerHandle worker) {
        while (true) {
            SliceRunner runner;
            KeyedTask first;
            try {
                runner = new SliceRunner(core, worker);
                first = core.scheduler.start();
            } catch (OutOfMemoryError e) {
                Backoff.afterError();
                continue;
            }
            if (first != null) {
                runner.runFrom(first);
            }
            return first != null;
        }
    }

    private void runFrom(KeyedTask first) {
        long endsBefore = core.scheduler.ends();
        int ends = 0;
        for (KeyedTask next = first; next != null; ends++) {
            next = runKey(next);
        }
        core.scheduler.standByIfContended(endsBefore, ends);
    }

    /** Runs {@code first} and the tasks behind it in its key queue. Returns the next task, if the slice goes on. */
    private @Nullable KeyedTask runKey(KeyedTask first) {
        KeyedTask last = first;
        boolean goesOn = true;
        try {
            for (KeyedTask task = first; task != null; task = goesOn ? core.scheduler.startBehind(task) : null) {
                last = task;
                recorder.run(worker, task);
                // A halt ends the slice, so that after a shutdown its key's tasks are discarded before another starts.
                goesOn = !task.haltedKey && !slice.isOver() && worker.mayContinue() && core.state() != PoolState.STOP;
            }
            if (slice.timeIfSlow() > 0) {
                core.scheduler.distributeAfterSlowTasks(slice.timeIfSlow());
            }
        } catch (Throwable thrown) {
            core.scheduler.end(last, false);
            throw thrown;
        }
        return core.scheduler.end(last, goesOn);
    }
}
