package dev.sluice.internal.pool;

import com.google.common.collect.ImmutableList;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Trouble;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.wait.Log;
import dev.sluice.internal.wait.Log.Message;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes each event to the users' listeners, with the task as they submitted it, and contains their failures. */
public final class Listeners {

    /** Takes its arguments instead of capturing them, so that telling of an event allocates nothing and cannot fail. */
    private interface Event {
        void tell(PoolListener listener, Object subject, Object detail, long nanos);
    }

    private static final Message LISTENER = new Message("listener");

    private static final Event STARTED = (listener, task, none, nanos) -> listener.taskStarted(task, nanos);
    private static final Event FINISHED = (listener, task, none, nanos) -> listener.taskFinished(task, nanos);
    private static final Event FAILED = (listener, task, cause, none) -> listener.taskFailed(task, (Throwable) cause);
    private static final Event REJECTED =
            (listener, task, why, none) -> listener.taskRejected(task, (RejectReason) why);
    private static final Event JOINED = (listener, thread, none, zero) -> listener.threadStarted((Thread) thread);
    private static final Event RETIRED = (listener, thread, none, zero) -> listener.threadRetired((Thread) thread);
    private static final Event TROUBLE = (listener, found, none, zero) -> listener.troubleFound((Trouble) found);
    private static final Event STATE = (listener, state, none, zero) -> listener.stateChanged((PoolState) state);

    private final String poolName;

    /** For a layer, its pool's, who hear of its tasks too. */
    private final @Nullable Listeners parent;

    private final Consumer<Boolean> timingSwitch;
    private volatile boolean isTiming;
    private volatile boolean terminated;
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
            ImmutableList<PoolListener> more = with(all, listener);
            timing = times ? with(timing, listener) : timing;
            all = more;
            timingChanged();
        }
    }

    public void remove(PoolListener listener) {
        for (PoolListener added : all) {
            if (added.equals(listener)) { // Users' code, and so outside the lock.
                removeSame(added);
            }
        }
    }

    private synchronized void removeSame(PoolListener listener) {
        ImmutableList<PoolListener> others = without(all, listener);
        timing = without(timing, listener);
        all = others;
        timingChanged();
    }

    private void timingChanged() {
        isTiming = !timing.isEmpty();
        timingSwitch.accept(isTiming());
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    public boolean isTiming() {
        return isTiming || (parent != null && parent.isTiming());
    }

    void taskStarted(Object task, long waitedNanos) {
        tellOfTask(true, STARTED, task, this, waitedNanos);
    }

    void taskFinished(Object task, long ranNanos) {
        tellOfTask(true, FINISHED, task, this, ranNanos);
    }

    void taskFailed(Object task, Throwable failure) {
        tellOfTask(false, FAILED, task, failure, 0);
    }

    void taskRejected(Object task, RejectReason reason) {
        tellOfTask(false, REJECTED, task, reason, 0);
    }

    private void tellOfTask(boolean timed, Event event, Object task, Object detail, long nanos) {
        tell(timed ? timing : all, event, task, detail, nanos);
        if (parent != null) {
            parent.tellOfTask(timed, event, task, detail, nanos);
        }
    }

    void threadStarted() {
        tell(all, JOINED, Thread.currentThread(), this, 0);
    }

    void threadRetired() {
        tell(all, RETIRED, Thread.currentThread(), this, 0);
    }

    public void troubleFound(Trouble trouble) {
        tell(all, TROUBLE, trouble, this, 0);
    }

    /** Once TERMINATED has been told, a thread that was held up does not go on to tell of an earlier state. */
    public void stateChanged(PoolState state) {
        if (state == PoolState.TERMINATED) {
            terminated = true;
        }
        ImmutableList<PoolListener> listeners = all;
        for (int i = 0; i < listeners.size() && (state == PoolState.TERMINATED || !terminated); i++) {
            tell(listeners.get(i), STATE, state, this, 0);
        }
    }

    private void tell(ImmutableList<PoolListener> listeners, Event event, Object subject, Object detail, long nanos) {
        for (int i = 0; i < listeners.size(); i++) {
            tell(listeners.get(i), event, subject, detail, nanos);
        }
    }

    private void tell(PoolListener listener, Event event, Object subject, Object detail, long nanos) {
        try {
            event.tell(listener, Wrapper.unwrap(subject), detail, nanos);
        } catch (Throwable thrown) {
            Log.threw(poolName, LISTENER, listener, thrown);
        }
    }

    private static ImmutableList<PoolListener> with(List<PoolListener> listeners, PoolListener added) {
        return ImmutableList.<PoolListener>builder()
                .addAll(listeners)
                .add(added)
                .build();
    }

    private static ImmutableList<PoolListener> without(List<PoolListener> listeners, PoolListener removed) {
        return listeners.stream().filter(listener -> listener != removed).collect(ImmutableList.toImmutableList());
    }
}
