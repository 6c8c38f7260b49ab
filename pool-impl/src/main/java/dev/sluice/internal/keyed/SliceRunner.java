package dev.sluice.internal.keyed;

import dev.sluice.api.PoolState;
import dev.sluice.internal.keyed.KeyedCore.KeyRecorder;
import dev.sluice.internal.lane.TimeSlice;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.worker.WorkerHandle;

/** Runs keyed tasks on one worker for one {@link TimeSlice}. One hold of the lock ends a task and starts the next. */
final class SliceRunner {

    private SliceRunner() {}

    /** Returns false if no task could start. */
    static boolean runSlice(KeyedCore core, WorkerHandle worker) {
        while (true) {
            KeyRecorder recorder;
            TimeSlice slice;
            KeyedTask first;
            try {
                slice = new TimeSlice(core.context().platform());
                recorder = core.new KeyRecorder(slice);
                first = core.scheduler.start();
            } catch (OutOfMemoryError e) {
                Backoff.afterError();
                continue;
            }
            if (first != null) {
                runFrom(first, core, worker, recorder, slice);
            }
            return first != null;
        }
    }

    private static void runFrom(
            KeyedTask first, KeyedCore core, WorkerHandle worker, KeyRecorder recorder, TimeSlice slice) {
        long endsBefore = core.scheduler.ends();
        int ends = 0;
        for (KeyedTask task = first; task != null; ends++) {
            boolean goesOn = false;
            try {
                // A stale read can only leave a task's time to be measured together with its neighbours'.
                boolean timed = core.timesTasks && task.keyQueue != null;
                recorder.run(worker, task);
                boolean over = !task.detached && (timed ? slice.isOverNow() : slice.isOver());
                // A halt ends the slice, so that after a shutdown its key's tasks are discarded before another starts.
                goesOn = !task.haltedKey
                        && !task.detached
                        && !over
                        && worker.mayContinue()
                        && core.state() != PoolState.STOP;
                if (slice.timeIfSlow() > 0) {
                    core.scheduler.distributeAfterSlowTasks(slice.timeIfSlow());
                }
            } finally {
                task = task.detached ? null : core.scheduler.end(task, slice.takeLap(), goesOn);
            }
        }
        core.scheduler.standByIfContended(endsBefore, ends);
    }
}
