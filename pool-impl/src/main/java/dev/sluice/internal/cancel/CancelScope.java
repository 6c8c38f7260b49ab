package dev.sluice.internal.cancel;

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
 *   <li>A cancel is never missed. The task registers its scope and then reads its interrupt flag. A canceller that found
 *       no scope sets the flag and then looks again.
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
    private final CancelAction action;

    // Guarded by this.
    private boolean cancelled;
    private boolean actionStarted;
    private boolean interrupted;
    private boolean closed;

    private CancelScope(CancelAction action) {
        super(INTERRUPTS);
        this.action = action;
    }

    /** See {@code Sluice.onCancel}. */
    public static <T extends @Nullable Object, X extends Exception> T call(
            CancelAction action, CancelAction.Work<T, X> work) throws X {
        StackSpace.check();
        CancelScope scope = new CancelScope(action);
        try {
            INNERMOST.put(scope.thread, scope);
            if (scope.thread.isInterrupted()) { // Invariant 1.
                throw new CancellationException("the thread was interrupted before the work began");
            }
            return work.call();
        } finally {
            scope.close();
        }
    }

    /** Interrupts a task's thread: at once, or after its actions if it has any. */
    public static void interrupt(Thread thread) {
        if (!cancelScopesOf(thread)) {
            thread.interrupt();
            cancelScopesOf(thread); // Invariant 1.
        }
    }

    /** Returns whether one of them will interrupt the thread. */
    private static boolean cancelScopesOf(Thread thread) {
        boolean willInterrupt = false;
        for (CancelScope scope = INNERMOST.get(thread); scope != null; scope = scope.outer) {
            willInterrupt |= scope.cancel();
        }
        return willInterrupt;
    }

    private boolean cancel() {
        synchronized (this) {
            if (closed || cancelled) {
                return !closed && !interrupted;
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
        if (cancelled && !closed && !interrupted) {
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
