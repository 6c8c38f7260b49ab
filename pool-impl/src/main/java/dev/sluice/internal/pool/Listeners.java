package dev.sluice.internal.pool;

import com.google.common.collect.ImmutableList;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Trouble;
import dev.sluice.internal.task.Wrapper;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes each event to the users' listeners, with the task as they submitted it, and contains their failures. */
public final class Listeners {

    /** Takes its arguments instead of capturing them, so that timing a task allocates nothing. */
    private interface Event {
        void tell(PoolListener listener, Object task, long nanos);
    }

    private final String poolName;

    /** For a layer, its pool's, who hear of its tasks too. */
    private final @Nullable Listeners parent;

    private final Consumer<Boolean> timingSwitch;
    private volatile boolean isTiming;
    private volatile ImmutableList<PoolListener> all = ImmutableList.of();
    private volatile ImmutableList<PoolListener> timing = ImmutableList.of();

    Listeners(String poolName, @Nullable Listeners parent, Consumer<Boolean> timingSwitch) {
        this.parent = parent;
        this.poolName = poolName;
        this.timingSwitch = timingSwitch;
    }

    public void add(PoolListener listener) {
        boolean times = listener.timesTasks();
        synchronized (this) {
            all = with(all, listener);
            timing = times ? with(timing, listener) : timing;
            timingChanged();
        }
    }

    public synchronized void remove(PoolListener listener) {
        all = without(all, listener);
        timing = without(timing, listener);
        timingChanged();
    }

    private void timingChanged() {
        isTiming = !timing.isEmpty();
        timingSwitch.accept(isTiming());
    }

    public boolean isTiming() {
        return isTiming || (parent != null && parent.isTiming());
    }

    void taskStarted(Object task, long waitedNanos) {
        tellOfTask(true, PoolListener::taskStarted, task, waitedNanos);
    }

    void taskFinished(Object task, long ranNanos) {
        tellOfTask(true, PoolListener::taskFinished, task, ranNanos);
    }

    void taskFailed(Object task, Throwable failure) {
        tellOfTask(false, (listener, own, unused) -> listener.taskFailed(own, failure), task, 0);
    }

    void taskRejected(Object task, RejectReason reason) {
        if (!all.isEmpty() || parent != null) {
            tellOfTask(false, (listener, own, unused) -> listener.taskRejected(own, reason), task, 0);
        }
    }

    private void tellOfTask(boolean timed, Event event, Object task, long nanos) {
        tell(timed ? timing : all, event, task, nanos);
        if (parent != null) {
            parent.tellOfTask(timed, event, task, nanos);
        }
    }

    void threadStarted() {
        tell(listener -> listener.threadStarted(Thread.currentThread()));
    }

    void threadRetired() {
        tell(listener -> listener.threadRetired(Thread.currentThread()));
    }

    public void troubleFound(Trouble trouble) {
        tell(listener -> listener.troubleFound(trouble));
    }

    public void stateChanged(PoolState state) {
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
