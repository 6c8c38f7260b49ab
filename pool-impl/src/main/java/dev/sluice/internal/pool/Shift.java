package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.wait.Courtesy;
import dev.sluice.internal.wait.Spinner;
import org.jspecify.annotations.Nullable;

/** A worker's time in the service of a {@link Relay}. Each worker has one, so that to answer a call cannot fail. */
public final class Shift {

    private final Worker worker;
    private final TaskRunner runner;
    private @Nullable Relay relay;
    private final Control control;
    private final Recovery recovery;

    /** The layer that may interrupt this thread. */
    private @Nullable Layer serving;

    private long ranAtLastPause;

    /** A control word under which the worker may go on. None is 0, since a worker has been hired. */
    private long cleared;

    Shift(Worker worker, TaskRunner runner, Control control, Recovery recovery) {
        this.worker = worker;
        this.runner = runner;
        this.control = control;
        this.recovery = recovery;
    }

    void begin(Relay served) {
        relay = served;
        ranAtLastPause = 0;
    }

    /** Where to note when the next task arrived. */
    public Arrival arrival() {
        return worker.arrival();
    }

    /**
     * Called with a task of {@code layer} in hand. From now on that layer, and no other, can interrupt this thread.
     * Returns false if that was so already.
     */
    public boolean enter(Layer layer) {
        if (serving == layer) {
            return false;
        }
        if (serving == null) {
            requireNonNull(relay).signalIfTasks(); // Before the task runs, since it may block.
        }
        leaveLayer();
        serving = layer;
        worker.doorbell().connect(layer);
        return true;
    }

    public void run(Runnable task, Account account) {
        worker.tally().startedInShift();
        runner.runOnWorker(task, account);
    }

    /** Returns whether it paused: only if enough tasks have passed since the last time to make a stream. */
    boolean awaitBatch(long ran) {
        long run = ran - ranAtLastPause;
        ranAtLastPause = ran;
        return Spinner.giveHeadStart(runner.platform(), run);
    }

    /** Leaves the layer to another worker, for as long as that one does better alone and nothing else needs doing. */
    public void standAside(Courtesy courtesy) {
        courtesy.standAside(() -> requireNonNull(relay).mayLinger() && mayGoOn());
    }

    /** Whether the worker may start another task. This also clears what the last one left of an interrupt. */
    public boolean mayGoOn() {
        Thread.interrupted(); // Before the word is read, so that shutdownNow's interrupt survives.
        worker.shareCarrier();
        long word = control.get();
        if (word != cleared) {
            if (worker.mustStandDown() || recovery.isDue()) {
                return false;
            }
            cleared = recovery.isRequested() ? 0 : word;
        }
        return true;
    }

    void end() {
        leaveLayer();
        relay = null;
    }

    private void leaveLayer() {
        if (serving != null) {
            worker.doorbell().disconnect(serving);
            serving = null;
            worker.resetInterrupt();
        }
    }
}
