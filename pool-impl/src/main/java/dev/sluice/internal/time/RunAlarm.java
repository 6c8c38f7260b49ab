package dev.sluice.internal.time;

import org.jspecify.annotations.Nullable;

/**
 * Enforces the run limit of whichever task one thread is running. It stays set from task to task, so a busy worker sets
 * it about once in each length of the limit.
 */
public final class RunAlarm extends SharedAlarm {

    /** A running task that has a limit. */
    public interface Limited {
        /** As {@link AlarmScheduler#now} counts it. */
        long runEndsAt();

        /** Does nothing if the task has ended. */
        void timeOut();
    }

    private volatile @Nullable Limited running;

    public RunAlarm(AlarmScheduler alarms) {
        super(alarms);
    }

    public boolean isOn(AlarmScheduler scheduler) {
        return alarms == scheduler;
    }

    public void onStart(Limited task) {
        running = task;
        fireBy(task.runEndsAt());
    }

    public void onEnd() {
        running = null;
    }

    @Override
    public void fire() {
        clear();
        Limited task = running;
        if (task == null) {
            return;
        }
        if (alarms.now() < task.runEndsAt()) {
            fireBy(task.runEndsAt());
        } else {
            task.timeOut();
        }
    }
}
