package dev.sluice.internal.callback;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.internal.util.Log;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Starts callbacks in order, so that one that blocks does not hold up the rest. A burst of quick ones needs two threads.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>The thread that took the latest callback is the <em>runner</em>. Another thread takes the next one only when the
 *       runner has finished, or has stalled in its callback.
 *   <li>While callbacks are queued behind the runner's, a <em>standby</em> thread waits to take over, if one can start.
 * </ol>
 */
public final class CallbackThreads implements Executor {
    private static final long STALL_NANOS = MILLISECONDS.toNanos(2);
    private static final long KEEP_ALIVE_NANOS = SECONDS.toNanos(1);

    private final String name;
    private final ThreadFactory factory;

    // Guarded by this.
    @SuppressWarnings("JdkObsolete") // An ArrayDeque adds first and grows second, and is left broken if that fails.
    private final Queue<Runnable> queue = new LinkedList<>();

    private final List<Thread> threads = new ArrayList<>();
    private @Nullable Thread runner;
    private long runnerStallsAt;
    private boolean closed;

    /** Threads that are waiting for a callback, or are being started to. */
    private int standbys;

    /** Threads of this class's own that are in a callback. */
    private int busy;

    public CallbackThreads(String name, ThreadFactory factory) {
        this.name = name;
        this.factory = factory;
    }

    /** If there is no thread and none can be started, the caller runs the callbacks. */
    @Override
    public void execute(Runnable callback) {
        add(callback);
        if (!ensureStandby()) {
            for (Runnable next = pollIfNoThread(); next != null; next = pollIfNoThread()) {
                next.run();
            }
        }
    }

    synchronized void add(Runnable callback) {
        queue.add(callback);
        notify();
    }

    private synchronized @Nullable Runnable pollIfNoThread() {
        return runner == null && standbys == 0 ? queue.poll() : null;
    }

    /** Returns false if a standby is needed and could not be started. */
    boolean ensureStandby() {
        synchronized (this) {
            if (standbys > 0 || queue.isEmpty()) {
                return true;
            }
            standbys++;
        }
        try {
            Thread thread = requireNonNull(factory.newThread(this::work), "the thread factory returned null");
            thread.setName(name);
            synchronized (this) {
                threads.removeIf(earlier -> !earlier.isAlive());
                threads.add(thread);
                thread.start();
            }
            return true;
        } catch (RuntimeException | Error noThread) {
            synchronized (this) {
                standbys--;
            }
            return false;
        }
    }

    private void work() {
        for (Runnable callback = take(true); callback != null; callback = take(false)) {
            ensureStandby();
            try {
                callback.run();
            } catch (Throwable thrown) {
                Log.uncaught(name, thrown);
            }
        }
    }

    /** Returns null when this thread is to exit. */
    private synchronized @Nullable Runnable take(boolean justStarted) {
        Thread.interrupted(); // It was meant for the last callback.
        if (justStarted) {
            standbys--;
        } else {
            busy--;
            runner = isRunner() ? null : runner;
        }
        long exitAt = System.nanoTime() + KEEP_ALIVE_NANOS;
        while (true) {
            Runnable callback = poll(STALL_NANOS);
            long remaining = (queue.isEmpty() ? exitAt : runnerStallsAt) - System.nanoTime();
            if (callback != null || (queue.isEmpty() && (closed || remaining <= 0))) {
                busy += callback == null ? 0 : 1;
                return callback;
            }
            standbys++;
            try {
                NANOSECONDS.timedWait(this, remaining);
            } catch (InterruptedException | Error ignored) {
                // The loop checks again, as after any wake-up.
            }
            standbys--;
        }
    }

    /** Takes a callback if invariant 1 allows. The caller is then the runner, and stalls after {@code stallNanos}. */
    synchronized @Nullable Runnable poll(long stallNanos) {
        long now = System.nanoTime();
        if (queue.isEmpty() || (runner != null && !isRunner() && now - runnerStallsAt < 0)) {
            return null;
        }
        runner = Thread.currentThread();
        runnerStallsAt = now + stallNanos;
        Runnable callback = queue.remove();
        if (closed ? queue.isEmpty() : !queue.isEmpty()) {
            notify(); // A waiting thread must now exit, or else wait for the stall in place of its keep-alive.
        }
        return callback;
    }

    /** Like {@link #poll}, for a thread that is to stop once it has been replaced. */
    synchronized @Nullable Runnable pollIfRunner(long stallNanos) {
        return isRunner() ? poll(stallNanos) : null;
    }

    synchronized boolean isRunner() {
        return runner == Thread.currentThread();
    }

    public synchronized boolean isIdle() {
        return busy == 0 && queue.isEmpty();
    }

    /** From now on a thread exits as soon as no callback is queued. */
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    /** The threads that may be alive. */
    public synchronized List<Thread> threads() {
        return List.copyOf(threads);
    }
}
