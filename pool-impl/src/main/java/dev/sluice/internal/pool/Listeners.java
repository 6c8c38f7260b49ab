package dev.sluice.internal.pool;

import com.google.common.collect.ImmutableList;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.task.Wrapper;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.function.Consumer;

/** Passes each event to the users' listeners, with the task as they submitted it, and contains their failures. */
final class Listeners {

    /** Takes its arguments instead of capturing them, so that timing a task allocates nothing. */
    private interface Event {
        void tell(PoolListener listener, Object task, long nanos);
    }

    private final String poolName;
    private final Consumer<Boolean> timingSwitch;
    private volatile ImmutableList<PoolListener> all = ImmutableList.of();
    private volatile ImmutableList<PoolListener> timing = ImmutableList.of();

    Listeners(String poolName, Consumer<Boolean> timingSwitch) {
        this.poolName = poolName;
        this.timingSwitch = timingSwitch;
    }

    void add(PoolListener listener) {
        boolean times = listener.timesTasks();
        synchronized (this) {
            all = with(all, listener);
            timing = times ? with(timing, listener) : timing;
            timingSwitch.accept(isTiming());
        }
    }

    synchronized void remove(PoolListener listener) {
        all = without(all, listener);
        timing = without(timing, listener);
        timingSwitch.accept(isTiming());
    }

    boolean isTiming() {
        return !timing.isEmpty();
    }

    void taskStarted(Object task, long waitedNanos) {
        tell(timing, PoolListener::taskStarted, task, waitedNanos);
    }

    void taskFinished(Object task, long ranNanos) {
        tell(timing, PoolListener::taskFinished, task, ranNanos);
    }

    void taskFailed(Object task, Throwable failure) {
        tell(all, (listener, own, unused) -> listener.taskFailed(own, failure), task, 0);
    }

    void taskRejected(Object task, RejectReason reason) {
        if (!all.isEmpty()) {
            tell(all, (listener, own, unused) -> listener.taskRejected(own, reason), task, 0);
        }
    }

    void threadStarted() {
        tell(listener -> listener.threadStarted(Thread.currentThread()));
    }

    void threadRetired() {
        tell(listener -> listener.threadRetired(Thread.currentThread()));
    }

    void stateChanged(PoolState state) {
        tell(listener -> listener.stateChanged(state));
    }

    private void tell(Consumer<PoolListener> event) {
        tell(all, (listener, noTask, unused) -> event.accept(listener), this, 0);
    }

    private void tell(ImmutableList<PoolListener> listeners, Event event, Object task, long nanos) {
        for (int i = 0; i < listeners.size(); i++) {
            try {
                event.tell(listeners.get(i), Wrapper.unwrap(task), nanos);
            } catch (Throwable thrown) {
                Log.log(
                        Level.WARNING,
                        poolName,
                        "listener " + listeners.get(i).getClass().getName() + " threw",
                        thrown);
            }
        }
    }

    private static ImmutableList<PoolListener> with(List<PoolListener> listeners, PoolListener added) {
        return ImmutableList.<PoolListener>builder()
                .addAll(listeners)
                .add(added)
                .build();
    }

    private static ImmutableList<PoolListener> without(List<PoolListener> listeners, PoolListener removed) {
        return listeners.stream()
                .filter(listener -> !listener.equals(removed))
                .collect(ImmutableList.toImmutableList());
    }
}
