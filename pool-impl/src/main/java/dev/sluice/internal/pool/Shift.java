package dev.sluice.internal.pool;

import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.wait.Spinner;
import org.jspecify.annotations.Nullable;

/** A worker's time in the service of a {@link Relay}. */
public final class Shift {

    private final Worker worker;
    private final TaskRunner runner;
    private final Relay relay;

    /** The layer that may interrupt this thread. */
    private @Nullable Layer serving;

    private long ranAtLastPause;

    Shift(Worker worker, TaskRunner runner, Relay relay) {
        this.worker = worker;
        this.runner = runner;
        this.relay = relay;
    }

    /** Where to note when the next task arrived. */
    public Arrival arrival() {
        return worker.arrival();
    }

    /** Called with a task of {@code layer} in hand. From now on that layer, and no other, can interrupt this thread. */
    public void enter(Layer layer) {
        if (serving == null) {
            relay.signalIfTasks(); // Before the task runs, since it may block.
        }
        if (serving != layer) {
            end();
            serving = layer;
            worker.doorbell().connect(layer);
        }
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

    /** Whether the worker may start another task. This also clears what the last one left of an interrupt. */
    public boolean mayGoOn() {
        Thread.interrupted(); // Before the word is read, so that shutdownNow's interrupt survives.
        return !worker.mustStandDown();
    }

    void end() {
        if (serving != null) {
            worker.doorbell().disconnect(serving);
            worker.resetInterrupt();
        }
    }
}
