package dev.sluice.internal.cancel;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.CancelAction;
import dev.sluice.internal.callback.CallbackThreads;
import dev.sluice.internal.time.AbstractAlarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.AdaptiveSpinner;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a task in which a {@link CancelAction} comes before any interrupt from a pool. The order matters: an interrupt
 * closes a virtual thread's socket, and a driver then no longer knows of a query to cancel. Scopes are found by their
 * thread, so a task that has none pays nothing.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A cancel is never missed. The task registers its scope, and then checks whether it has been cancelled. A
 *       canceller sets the interrupt flag or cancels the scopes that it finds, and then looks for scopes again.
 *   <li>The action and the delayed interrupt are both over when the scope has closed, so neither hits later work.
 * </ol>
 */
public final class CancelScope extends AbstractAlarm implements Runnable {

    /** How long work has to end by itself once its action has started. A connection then stays usable. */
    private static final long INTERRUPT_DELAY = TimeUnit.MILLISECONDS.toNanos(500);

    private static final Message ACTION = new Message("a cancel action,");
    private static final Map<Thread, CancelScope> INNERMOST = new ConcurrentHashMap<>();

    // Shared by all pools, since a task may outlive its own. Their threads exist only while there is work for them.
    private static final ThreadFactory DAEMONS = Platform.system()::newDaemon;
    private static final CallbackThreads ACTIONS = new CallbackThreads("sluice-cancel", DAEMONS);
    private static final AlarmScheduler INTERRUPTS =
            new AlarmScheduler("sluice-cancel-timer", DAEMONS, () -> {}, new AdaptiveSpinner(Platform.system()));

    private final Thread thread = Thread.currentThread();
    private final @Nullable CancelScope outer = INNERMOST.get(thread);
    private final CountDownLatch actionEnded = new CountDownLatch(1);

    // One of these two is null. A scope with no action only marks where an inline task begins.
    private final @Nullable CancelAction action;
    private final @Nullable Object inlineTask;

    // Guarded by this.
    private boolean cancelled;
    private boolean actionStarted;
    private boolean interrupted;
    private boolean closed;

    private CancelScope(@Nullable CancelAction action, @Nullable Object inlineTask) {
        super(INTERRUPTS);
        this.action = action;
        this.inlineTask = inlineTask;
    }

    /** See {@code Sluice.onCancel}. */
    public static <T extends @Nullable Object, X extends Exception> T call(
            CancelAction action, CancelAction.Work<T, X> work) throws X {
        StackSpace.check();
        CancelScope scope = new CancelScope(action, null);
        try {
            INNERMOST.put(scope.thread, scope);
            // Invariant 1. The flag is read last, since an outer scope sets it as it stops holding the interrupt.
            if (isHoldingInterruptOf(scope.thread) || scope.thread.isInterrupted()) {
                throw new CancellationException("the task was cancelled or interrupted before the work began");
            }
            return work.call();
        } finally {
            scope.close();
        }
    }

    public static boolean isOpenOnCurrentThread() {
        return INNERMOST.containsKey(Thread.currentThread());
    }

    /** Runs another task inside this thread's scopes, as under caller-runs. Cancelling that one leaves them alone. */
    public static void runInline(Object task, Runnable run) {
        CancelScope boundary = new CancelScope(null, task);
        try {
            INNERMOST.put(boundary.thread, boundary);
            run.run();
        } finally {
            boundary.close();
        }
    }

    /**
     * Interrupts a thread: at once, or after its actions if it has any.
     *
     * @param task the one that is cancelled; or null for everything that the thread is running
     */
    public static void interrupt(Thread thread, @Nullable Object task) {
        if (!cancelScopes(thread, task)) {
            thread.interrupt();
        }
        cancelScopes(thread, task); // Invariant 1.
    }

    /** Returns whether one of them will interrupt the thread. */
    private static boolean cancelScopes(Thread thread, @Nullable Object task) {
        boolean willInterrupt = false;
        for (CancelScope scope = INNERMOST.get(thread); scope != null; scope = scope.outer) {
            if (scope.action != null) {
                willInterrupt |= scope.cancel();
            } else if (scope.inlineTask == task) {
                break;
            }
        }
        return willInterrupt;
    }

    /** Whether the thread has been cancelled, and its interrupt is still to come. */
    public static boolean isHoldingInterruptOf(Thread thread) {
        CancelScope scope = INNERMOST.get(thread);
        while (scope != null && !scope.isHoldingInterrupt()) {
            scope = scope.outer;
        }
        return scope != null;
    }

    private synchronized boolean isHoldingInterrupt() {
        return cancelled && !closed && !interrupted;
    }

    private boolean cancel() {
        synchronized (this) {
            if (closed || cancelled) {
                return isHoldingInterrupt();
            }
            cancelled = true;
        }
        try {
            ACTIONS.execute(this);
        } catch (Error noMemory) {
            fire();
        }
        return true;
    }

    /** Runs the action, unless the work has ended meanwhile. */
    @Override
    public void run() {
        synchronized (this) {
            if (closed) {
                return;
            }
            actionStarted = true;
        }
        CancelAction action = requireNonNull(this.action);
        boolean hasAlarm = trySetAlarm();
        try {
            action.cancel();
        } catch (Throwable thrown) {
            Log.threw(null, ACTION, action, thrown);
        } finally {
            actionEnded.countDown();
            if (!hasAlarm) {
                fire();
            }
        }
    }

    private boolean trySetAlarm() {
        try {
            scheduleAt(INTERRUPTS.after(INTERRUPT_DELAY), INTERRUPTS);
            return true;
        } catch (RuntimeException | Error noThread) {
            return false;
        }
    }

    /** Sends the interrupt that was held back. It does so under the monitor, which {@link #close} takes: invariant 2. */
    @Override
    public synchronized void fire() {
        if (isHoldingInterrupt()) {
            interrupted = true;
            thread.interrupt();
        }
    }

    private void close() {
        boolean awaitsAction;
        synchronized (this) {
            fire();
            closed = true;
            awaitsAction = actionStarted;
        }
        if (outer == null) {
            INNERMOST.remove(thread);
        } else {
            INNERMOST.put(thread, outer);
        }
        if (awaitsAction) {
            Uninterruptibles.awaitUninterruptibly(actionEnded);
            INTERRUPTS.cancel(this);
        }
    }
}
