package dev.sluice.internal.callback;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.internal.util.Platform;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Decides when and where a future's callbacks and a state's listeners run. They are users' code and may block or call
 * the pool, so they must not run in the middle of a change, nor on a thread that fires alarms.
 *
 * <p>An instance defers one thread's callbacks, and that thread runs them in order when it closes the instance. If one
 * blocks for a second, {@link CallbackThreads} take over the rest.
 */
public final class Callbacks implements AutoCloseable {
    private static final long STALL_NANOS = 1_000_000_000;

    /**
     * Holds where this thread's callbacks go: an instance of this class, an executor, or null if they run at once. It is an
     * array so that clearing it cannot fail, and leaves none of Sluice's classes on a thread that outlives them.
     */
    private static final ThreadLocal<@Nullable Object[]> ROUTE = ThreadLocal.withInitial(() -> new Object[1]);

    private static final ThreadLocal<@Nullable Thread> ORIGIN = new ThreadLocal<>();

    private final Thread thread = Thread.currentThread();
    private final @Nullable Object[] route;
    private final Platform platform;
    private @Nullable CallbackThreads deferred;
    private boolean hasUsersCode;

    /** Whether anything is queued behind users' code. The engine's own steps do not block. */
    private boolean needsStandby;

    private Callbacks(@Nullable Object[] route, Platform platform) {
        this.route = route;
        this.platform = platform;
    }

    /** Runs users' code, which must be wrapped not to throw: at once, unless this thread defers or redirects it. */
    public static void run(Runnable callback) {
        run(callback, true);
    }

    /** Runs a step of the engine's own once the callbacks so far have finished or stalled. */
    public static void thenRun(Runnable step) {
        run(step, false);
    }

    private static void run(Runnable callback, boolean isUsersCode) {
        try {
            Object route = ROUTE.get()[0];
            if (route instanceof Callbacks deferral) {
                deferral.add(callback, isUsersCode);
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

    private void add(Runnable callback, boolean isUsersCode) {
        if (deferred == null) {
            deferred = new CallbackThreads("sluice-callbacks", this::newStandby);
        }
        deferred.add(callback);
        needsStandby = hasUsersCode;
        hasUsersCode |= isUsersCode;
    }

    /** For a thread that fires alarms: redirects all of its callbacks to {@code executor}. */
    public static void sendTo(Executor executor) {
        ROUTE.get()[0] = executor;
    }

    /** The thread whose deferred callbacks the caller has taken over, if any. */
    public static @Nullable Thread origin() {
        return ORIGIN.get();
    }

    /** Starts to defer callbacks. Returns null if they are deferred or redirected already, or if there is no memory. */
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
        if (deferred == null) {
            return;
        }
        deferred.close();
        Runnable callback = deferred.poll(STALL_NANOS); // First, so that the standby finds a runner.
        startStandby(deferred);
        while (callback != null) {
            callback.run();
            callback = deferred.pollIfRunner(STALL_NANOS);
        }
        try {
            if (needsStandby && deferred.isRunner()) { // The standby is exiting, and must not outlive its pool.
                deferred.threads().stream().filter(Thread::isAlive).forEach(Uninterruptibles::joinUninterruptibly);
            }
        } catch (Error noMemory) {
            // It exits a moment later.
        }
    }

    private void startStandby(CallbackThreads threads) {
        if (needsStandby) {
            threads.ensureStandby();
        }
    }

    private Thread newStandby(Runnable body) {
        return platform.newDaemon(() -> {
            try {
                ORIGIN.set(thread);
            } finally {
                body.run();
            }
        });
    }
}
