package dev.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.Recovery;
import dev.sluice.internal.queue.EnqueueTime;
import dev.sluice.internal.worker.TaskRunner;
import dev.sluice.internal.worker.WorkerHandle;
import dev.sluice.internal.worker.WorkerState;
import dev.sluice.internal.workqueue.TokenQueue;
import dev.sluice.internal.workqueue.WorkSource;
import org.jspecify.annotations.Nullable;

/** Lends one worker to the {@link WorkSource} whose token it has taken. */
final class SourceDrainer implements WorkerHandle {

    private final WorkerState worker;
    private final TaskRunner runner;
    private final PoolControl control;
    private final Recovery recovery;
    private final WorkerManager manager;

    private @Nullable WorkSource source;
    private boolean asTokenWorker;
    private boolean hasRunTask;

    /** A control word under which the worker may take tasks; or 0, which is no word once a worker has started. */
    private long checkedWord;

    SourceDrainer(WorkerState worker, TaskRunner runner, WorkerManager manager, Recovery recovery) {
        this.worker = worker;
        this.runner = runner;
        this.manager = manager;
        this.recovery = recovery;
        control = manager.control;
    }

    void drain(WorkSource taken, boolean asTokenWorker) {
        WorkSource joined = manager.queue.tokenQueue().order().joinLessUsed(taken);
        source = joined == null ? taken : joined;
        this.asTokenWorker = asTokenWorker;
        hasRunTask = false;
        try {
            if (joined == null) {
                taken.drain(this);
            } else {
                taken.requeueToken();
                joined.drainJoined(this);
            }
        } finally {
            source = null; // An idle worker must not keep a closed lane alive.
            startOthersUnlessDone();
        }
    }

    /** If the token was taken out of order, a submitter may have counted this worker as free, and started no other. */
    private void startOthersUnlessDone() {
        if (!hasRunTask) {
            manager.startIfNeeded();
        }
    }

    @Override
    public boolean runsOneTask() {
        return manager.sizing.threadPerTask;
    }

    @Override
    public boolean mayContinue() {
        // Cleared before the word is read. shutdownNow changes the word and then interrupts, so its interrupt survives.
        Thread.interrupted();
        long word = control.get();
        if (word != checkedWord) {
            if (!worker.mayTakeTask() || recovery.isDue()) {
                return false;
            }
            checkedWord = recovery.isRequested() ? 0 : word;
        }
        return !(hasRunTask && runsOneTask());
    }

    /** A token worker stays with its source while the pool can grow, or another would be started in its place. */
    @Override
    public boolean shouldYield() {
        TokenQueue tokens = manager.queue.tokenQueue();
        WorkSource own = requireNonNull(source);
        return (tokens.hasOtherThan(own) || tokens.order().hasRival(own))
                && !(asTokenWorker && control.isBelowLimit(control.get()));
    }

    @Override
    public EnqueueTime enqueueTime() {
        return worker.enqueueTime();
    }

    @Override
    public void run(Runnable task, EndingRecorder recorder) {
        startOthersUnlessDone(); // Before the task runs, since it may block.
        hasRunTask = true;
        worker.counters().countStartInDrain();
        runner.runOnWorker(task, recorder);
    }

    @Override
    public boolean enterScope(Object scope) {
        if (worker.interruptGuard().scope() == scope) {
            return false;
        }
        exitScope();
        worker.interruptGuard().enter(scope);
        return true;
    }

    @Override
    public void exitScope() {
        if (worker.interruptGuard().scope() != null) {
            worker.interruptGuard().exit();
            worker.resetInterrupt();
        }
    }
}
