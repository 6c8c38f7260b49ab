package dev.sluice.internal.callback;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.internal.util.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Decides when and where users' code runs that the engine sets off in passing: the callbacks of a future that it has
 * ended, and the listeners of a state. Such code may block or call the pool, so it must not run while the engine is in
 * the middle of a change, nor on a thread that keeps time.
 *
 * <p>An instance holds back one thread's callbacks, and runs them in order when it is closed. If one of them blocks for
 * a second, a standby thread takes over those behind it.
 */
public final class Callbacks implements AutoCloseable {
    private static final long PATIENCE = 1_000_000_000;

    /**
     * Holds where this thread's callbacks go: an instance of this class, an executor, or null if they run at once. It is an
     * array so that clearing it cannot fail, and leaves none of Sluice's classes on a thread that outlives them.
     */
    private static final ThreadLocal<@Nullable Object[]> ROUTE = ThreadLocal.withInitial(() -> new Object[1]);

    /** Once one callback has blocked, the next is likely to, and there may be thousands. */
    private static final long LATER_PATIENCE = 2_000_000;

    /** On a standby that has taken over, the thread whose callbacks it is running. */
    private static final ThreadLocal<@Nullable Thread> ORIGIN = new ThreadLocal<>();

    private final Thread deferrer = Thread.currentThread();
    private final @Nullable Object[] route;
    private final Platform platform;
    private final List<Runnable> deferred = new ArrayList<>();

    /** The index of the first that is users' code, which is the first that may block. */
    private int firstOfUsers = Integer.MAX_VALUE;

    // Guarded by this, once the deferral is over.
    private int taken;
    private long lastTakenAt;
    private @Nullable Thread runner;

    private Callbacks(@Nullable Object[] route, Platform platform) {
        this.route = route;
        this.platform = platform;
    }

    /** Runs users' code, wrapped so that it never throws: at once, unless this thread defers its callbacks or sends them on. */
    public static void run(Runnable callback) {
        run(callback, true);
    }

    /** Runs a step of the engine's own once the callbacks so far have run, or have been given up on. */
    public static void thenRun(Runnable step) {
        run(step, false);
    }

    private static void run(Runnable callback, boolean ofUsers) {
        try {
            Object route = ROUTE.get()[0];
            if (route instanceof Callbacks deferral) {
                deferral.add(callback, ofUsers);
                return;
            }
            if (route != null) {
                ((Executor) route).execute(callback);
                return;
            }
        } catch (Error noMemory) {
            // To run it here is better than never to run it.
        }
        callback.run();
    }

    private void add(Runnable callback, boolean ofUsers) {
        deferred.add(callback);
        if (ofUsers) {
            firstOfUsers = Math.min(firstOfUsers, deferred.size() - 1);
        }
    }

    /** For a thread that keeps time: all of its callbacks go to {@code executor}. */
    public static void sendTo(Executor executor) {
        ROUTE.get()[0] = executor;
    }

    /** The thread whose callbacks this one has taken over, if any. */
    public static @Nullable Thread origin() {
        return ORIGIN.get();
    }

    /** Starts to hold callbacks back. Returns null if they are held or sent on already, or if there is no memory. */
    public static @Nullable Callbacks defer(Platform platform) {
        try {
            @Nullable Object[] route = ROUTE.get();
            if (route[0] != null) {
                return null;
            }
            Callbacks deferral = new Callbacks(route, platform);
            route[0] = deferral;
            return deferral;
        } catch (Error noMemory) {
            return null;
        }
    }

    @Override
    public void close() {
        route[0] = null;
        synchronized (this) {
            runner = Thread.currentThread();
        }
        runRest();
    }

    private void runRest() {
        Thread standby = firstOfUsers < deferred.size() - 1 ? startStandby() : null;
        for (Runnable callback = take(); callback != null; callback = take()) {
            callback.run();
        }
        if (standby != null && standby.isAlive() && isRunner()) {
            try {
                Uninterruptibles.joinUninterruptibly(standby); // It has been told to go, and must not outlive its pool.
            } catch (Error noMemory) {
                // It goes a moment later.
            }
        }
    }

    /** Returns null once all have been taken, or another thread has taken over. */
    private synchronized @Nullable Runnable take() {
        if (taken == deferred.size() || !isRunner()) {
            return null;
        }
        lastTakenAt = System.nanoTime();
        Runnable callback = deferred.get(taken++);
        if (taken == deferred.size()) {
            notifyAll();
        }
        return callback;
    }

    private synchronized boolean isRunner() {
        return runner == Thread.currentThread();
    }

    private @Nullable Thread startStandby() {
        try {
            synchronized (this) {
                lastTakenAt = System.nanoTime();
            }
            Thread standby = platform.newDaemon(() -> {
                try {
                    ORIGIN.set(deferrer);
                } finally {
                    if (takeOverIfStalled()) {
                        runRest();
                    }
                }
            });
            standby.setName("sluice-callbacks");
            standby.start();
            return standby;
        } catch (RuntimeException | Error noThread) {
            return null;
        }
    }

    private synchronized boolean takeOverIfStalled() {
        while (taken < deferred.size()) {
            long remaining = (runner == deferrer ? PATIENCE : LATER_PATIENCE) - (System.nanoTime() - lastTakenAt);
            if (remaining <= 0) {
                runner = Thread.currentThread();
                return true;
            }
            try {
                NANOSECONDS.timedWait(this, remaining);
            } catch (InterruptedException e) {
                // Nobody but the application can interrupt this thread, and the callbacks still need it.
            }
        }
        return false;
    }
}
