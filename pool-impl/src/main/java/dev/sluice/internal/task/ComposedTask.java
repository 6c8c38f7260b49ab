package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.StackSpace;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A task whose work returns a stage, and which goes on running until that stage ends. If the stage has not ended when
 * the work returns, the task <em>detaches</em> from its thread, and whichever thread ends the stage finishes it.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>Exactly one thread finishes the run. The task's own thread and the stage's callback each mark their step under the
 *       monitor, and the second to do so finishes.
 *   <li>A thread that the task has left is not interrupted. A canceller interrupts under the monitor, and only if the work
 *       has not returned.
 *   <li>If the future ends first, the stage is cancelled. The task's thread sets the stage and then reads the future's
 *       state, and whoever ends the future does the reverse.
 * </ol>
 */
public final class ComposedTask<T extends @Nullable Object> extends CompletableTask<T> {

    private static final Message STAGE = new Message("the stage of a cancelled task,");

    /** Set from when the work returns it until it has ended. */
    private volatile @Nullable CompletionStage<T> stage;

    // Guarded by this.
    private boolean workReturned;
    private boolean stageEnded;
    private @Nullable T stageResult;
    private @Nullable Throwable stageFailure;
    private @Nullable Detached detached;

    /** What the stage's callback needs in order to finish the run. */
    private record Detached(Object body, @Nullable DetachedRun run) {}

    @SuppressWarnings("unchecked") // The superclass only passes the work's result on, to onReturn.
    public ComposedTask(Callable<? extends CompletionStage<T>> work, Owner owner) {
        super((Callable<T>) work, owner);
    }

    /** Unlike its superclass, this does not end inside the decorator, which covers only the work that makes the stage. */
    @Override
    T call(Callable<T> body, @Nullable RunObserver observer) throws Exception {
        return body.call();
    }

    @Override
    boolean mayOutliveItsThread() {
        return true;
    }

    @Override
    @SuppressWarnings("unchecked") // See the constructor.
    void onReturn(Object body, @Nullable T result, @Nullable Throwable failure, @Nullable RunObserver observer) {
        synchronized (this) {
            workReturned = true;
        }
        Throwable thrown = failure;
        try {
            if (thrown == null) {
                stage = requireNonNull((CompletionStage<T>) result, "the task returned null in place of a stage");
                if (follow(stage, body, observer)) {
                    return;
                }
            }
        } catch (Throwable notFollowed) {
            thrown = notFollowed;
            cancelStage();
        }
        finishRun(body, thrown == null ? stageResult : null, thrown == null ? stageFailure : thrown, observer);
    }

    /** Returns false if the stage has ended already. If this throws, the task has not detached. */
    private boolean follow(CompletionStage<T> returned, Object body, @Nullable RunObserver observer) {
        returned.whenComplete(this::onStageEnd);
        clearOwnInterrupt(body);
        DetachedRun run;
        synchronized (this) { // Invariant 1.
            if (stageEnded) {
                return false;
            }
            run = observer == null ? null : observer.newDetachedRun(this);
            detached = new Detached(body, run);
            if (run != null) {
                run.begin();
            }
        }
        if (run != null && run.isStopping()) { // shutdownNow may have gone through the detached tasks just before.
            cancelNow(true);
        }
        if (isDone()) { // Invariant 3.
            cancelStage();
        }
        return true;
    }

    private void onStageEnd(@Nullable T result, @Nullable Throwable failure) {
        Detached finishing;
        synchronized (this) { // Invariant 1.
            stageEnded = true;
            stageResult = result;
            stageFailure =
                    failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
            finishing = detached;
            detached = null;
        }
        stage = null;
        if (finishing != null && !tryFinishOnFreshStack(finishing)) {
            finish(finishing);
        }
    }

    /**
     * Moves the finish to a new thread if this one's stack is nearly full, and returns whether it did. That happens in a long
     * chain of tasks that each return the previous one's future. An overflow in a stage's callback would be swallowed.
     */
    private boolean tryFinishOnFreshStack(Detached finishing) {
        try {
            StackSpace.check();
            return false;
        } catch (StackOverflowError nearlyFull) {
            try {
                owner().platform().newDaemon(new Finisher(finishing)).start();
                return true;
            } catch (RuntimeException | Error noThread) {
                return false;
            }
        }
    }

    /** A named class, so that it can be preloaded: there is no stack for loading it when it is needed. */
    private final class Finisher implements Runnable {
        private final Detached finishing;

        Finisher(Detached finishing) {
            this.finishing = finishing;
        }

        @Override
        public void run() {
            finish(finishing);
        }
    }

    private void finish(Detached finishing) {
        try {
            finishRun(finishing.body, stageResult, stageFailure, finishing.run);
        } finally {
            if (finishing.run != null) {
                finishing.run.end();
            }
        }
    }

    @Override
    synchronized boolean interruptRunner() {
        return !workReturned && super.interruptRunner(); // Invariant 2.
    }

    @Override
    protected void onDone(@Nullable EndObserver observer) {
        cancelStage(); // Invariant 3.
        super.onDone(observer);
    }

    /** A stage that cannot be cancelled keeps its task's place until it ends, as work that ignores an interrupt does. */
    private void cancelStage() {
        CompletionStage<T> pending = stage;
        try {
            if (pending != null) {
                pending.toCompletableFuture().cancel(true);
            }
        } catch (Throwable thrown) {
            Log.threw(null, STAGE, requireNonNull(pending), thrown);
        }
    }
}
