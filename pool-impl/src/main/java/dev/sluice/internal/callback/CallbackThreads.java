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
 * Runs the users' code that a timer or a deadline sets off, on threads that exist only while there is any.
 *
 * <p>One thread takes the callbacks in order. While others wait behind the one that it is running, a second thread
 * stands by, and takes over if none has been started for a moment. So a callback that blocks holds up no other, and a
 * burst of quick ones starts only two threads.
 */
public final class CallbackThreads implements Executor {
    private static final long STALL = MILLISECONDS.toNanos(2);
    private static final long LINGER = SECONDS.toNanos(1);

    private final String name;
    private final ThreadFactory factory;

    // Guarded by this.
    @SuppressWarnings("JdkObsolete") // An ArrayDeque adds first and grows second, and is left broken if that fails.
    private final Queue<Runnable> queue = new LinkedList<>();

    private final List<Thread> threads = new ArrayList<>();

    /** Threads that are waiting for a callback, or are being started to. */
    private int free;

    private int busy;
    private long lastTaken;
    private boolean closed;

    public CallbackThreads(String name, ThreadFactory factory) {
        this.name = name;
        this.factory = factory;
    }

    /** If there is no thread and none can be started, the caller runs the callbacks. */
    @Override
    public void execute(Runnable callback) {
        synchronized (this) {
            queue.add(callback);
            notify();
        }
        try {
            startThreadIfNeeded();
        } catch (RuntimeException | Error noThread) {
            for (Runnable stranded = pollStranded(); stranded != null; stranded = pollStranded()) {
                stranded.run();
            }
        }
    }

    private synchronized @Nullable Runnable pollStranded() {
        return free + busy == 0 ? queue.poll() : null;
    }

    private void startThreadIfNeeded() {
        synchronized (this) {
            if (free > 0 || queue.isEmpty()) {
                return;
            }
            free++;
        }
        try {
            Thread thread = requireNonNull(factory.newThread(this::work), "the thread factory returned null");
            thread.setName(name);
            synchronized (this) {
                threads.removeIf(earlier -> !earlier.isAlive());
                threads.add(thread);
                thread.start();
            }
        } catch (RuntimeException | Error noThread) {
            synchronized (this) {
                free--;
            }
            throw noThread;
        }
    }

    private void work() {
        for (Runnable callback = take(false); callback != null; callback = take(true)) {
            try {
                startThreadIfNeeded();
            } catch (RuntimeException | Error noThread) {
                // The callbacks behind this one wait for it.
            }
            try {
                callback.run();
            } catch (Throwable thrown) {
                Log.uncaught(name, thrown);
            }
        }
    }

    /** Returns null when it is time for this thread to go. */
    private synchronized @Nullable Runnable take(boolean justFinished) {
        Thread.interrupted(); // It was meant for the last callback.
        if (justFinished) {
            busy--;
        } else {
            free--;
        }
        long start = System.nanoTime();
        for (boolean mayTake = justFinished; ; mayTake = false) {
            long now = System.nanoTime();
            if (!queue.isEmpty() && (mayTake || busy == 0 || now - lastTaken >= STALL)) {
                busy++;
                lastTaken = now;
                Runnable callback = queue.remove();
                if (!queue.isEmpty()) {
                    notify(); // A thread that is merely lingering must now stand by.
                }
                return callback;
            }
            if (queue.isEmpty() && (closed || now - start >= LINGER)) {
                return null;
            }
            pause(queue.isEmpty() ? LINGER - (now - start) : STALL);
        }
    }

    private void pause(long nanos) {
        free++;
        try {
            NANOSECONDS.timedWait(this, nanos);
        } catch (InterruptedException | Error ignored) {
            // The caller looks again, as after any wake-up.
        } finally {
            free--;
        }
    }

    /** From now on a thread goes as soon as it has nothing to do. */
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    /** The threads that may be alive. */
    public synchronized List<Thread> threads() {
        return List.copyOf(threads);
    }
}
