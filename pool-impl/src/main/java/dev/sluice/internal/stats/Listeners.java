package dev.sluice.internal.stats;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Trouble;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes each event to the users' listeners, with the task as they submitted it. What a listener throws is logged. */
public final class Listeners {

    /** It takes arguments in place of capturing them, so that sending an event allocates nothing and cannot fail. */
    private interface Event {
        void send(PoolListener listener, Object subject, Object detail, long nanos);
    }

    private static final Message LISTENER = new Message("listener");

    private static final Event STARTED = (listener, task, none, nanos) -> listener.taskStarted(task, nanos);
    private static final Event FINISHED = (listener, task, none, nanos) -> listener.taskFinished(task, nanos);
    private static final Event FAILED = (listener, task, cause, none) -> listener.taskFailed(task, (Throwable) cause);
    private static final Event REJECTED =
            (listener, task, why, none) -> listener.taskRejected(task, (RejectReason) why);
    private static final Event HALTED = (listener, none, key, zero) -> listener.keyHalted(key);
    private static final Event THREAD = (listener, thread, none, zero) -> listener.threadStarted((Thread) thread);
    private static final Event RETIRED = (listener, thread, none, zero) -> listener.threadRetired((Thread) thread);
    private static final Event TROUBLE = (listener, found, none, zero) -> listener.troubleFound((Trouble) found);
    private static final Event STATE = (listener, state, none, zero) -> listener.stateChanged((PoolState) state);

    private final String poolName;

    /** A child executor's tasks are reported to its pool's listeners too. */
    private final @Nullable Listeners parent;

    private final Consumer<Boolean> timingSwitch;
    private volatile boolean isTiming;
    private volatile boolean terminated;
    private volatile ImmutableList<PoolListener> all = ImmutableList.of();
    private volatile ImmutableList<PoolListener> timing = ImmutableList.of();

    public Listeners(String poolName, @Nullable Listeners parent, Consumer<Boolean> timingSwitch) {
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
            if (added.equals(listener)) { // This is users' code, so it is called outside the lock.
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

    public boolean isEmpty() {
        return all.isEmpty();
    }

    public boolean isTiming() {
        return isTiming || (parent != null && parent.isTiming());
    }

    public void taskStarted(Object task, long waitedNanos) {
        sendTaskEvent(true, STARTED, task, this, waitedNanos);
    }

    public void taskFinished(Object task, long ranNanos) {
        sendTaskEvent(true, FINISHED, task, this, ranNanos);
    }

    public void taskFailed(Object task, Throwable failure) {
        sendTaskEvent(false, FAILED, task, failure, 0);
    }

    public void taskRejected(Object task, RejectReason reason) {
        sendTaskEvent(false, REJECTED, task, reason, 0);
    }

    public void keyHalted(Object key) {
        sendTaskEvent(false, HALTED, this, key, 0);
    }

    private void sendTaskEvent(boolean timed, Event event, Object task, Object detail, long nanos) {
        send(timed ? timing : all, event, task, detail, nanos);
        if (parent != null) {
            parent.sendTaskEvent(timed, event, task, detail, nanos);
        }
    }

    public void threadStarted() {
        send(all, THREAD, Thread.currentThread(), this, 0);
    }

    public void threadRetired() {
        send(all, RETIRED, Thread.currentThread(), this, 0);
    }

    public void troubleFound(Trouble trouble) {
        send(all, TROUBLE, trouble, this, 0);
    }

    /** TERMINATED is the last state that a listener hears, even if the thread that sends an earlier one is delayed. */
    public void stateChanged(PoolState state) {
        if (state == PoolState.TERMINATED) {
            terminated = true;
        }
        ImmutableList<PoolListener> listeners = all;
        for (int i = 0; i < listeners.size() && (state == PoolState.TERMINATED || !terminated); i++) {
            send(listeners.get(i), STATE, state, this, 0);
        }
    }

    private void send(ImmutableList<PoolListener> listeners, Event event, Object subject, Object detail, long nanos) {
        for (int i = 0; i < listeners.size(); i++) {
            send(listeners.get(i), event, subject, detail, nanos);
        }
    }

    private void send(PoolListener listener, Event event, Object subject, Object detail, long nanos) {
        try {
            event.send(listener, Wrapper.unwrap(subject), detail, nanos);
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
        return ImmutableList.copyOf(Iterables.filter(listeners, listener -> listener != removed));
    }
}
