package dev.sluice.internal.task;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Decides when and where users' code runs that the engine sets off in passing: the callbacks of a future that it has
 * ended, and the listeners of a state. Such code may block or call the pool, so it must not run while the engine is in
 * the middle of a change, nor on a thread that keeps time.
 *
 * <p>An instance holds back one thread's callbacks, and runs them in order when it is closed.
 */
public final class Callbacks implements AutoCloseable {
    /** Where this thread's callbacks go; null if they run at once. */
    private static final ThreadLocal<@Nullable Executor> ROUTE = new ThreadLocal<>();

    private final List<Runnable> deferred = new ArrayList<>();

    private Callbacks() {}

    /** Runs {@code callback}, which must not throw: at once, unless this thread defers its callbacks or sends them on. */
    public static void run(Runnable callback) {
        try {
            Executor route = ROUTE.get();
            if (route != null) {
                route.execute(callback);
                return;
            }
        } catch (RuntimeException | Error noMemoryOrThread) {
            // To run it here is better than never to run it.
        }
        callback.run();
    }

    /** For a thread that keeps time: all of its callbacks go to {@code executor}. */
    public static void sendTo(Executor executor) {
        ROUTE.set(executor);
    }

    /** Starts to hold callbacks back. Returns null if they are held or sent on already, or if there is no memory. */
    public static @Nullable Callbacks defer() {
        try {
            if (ROUTE.get() != null) {
                return null;
            }
            Callbacks held = new Callbacks();
            ROUTE.set(held.deferred::add);
            return held;
        } catch (Error noMemory) {
            return null;
        }
    }

    @Override
    public void close() {
        ROUTE.remove();
        for (int i = 0; i < deferred.size(); i++) {
            deferred.get(i).run();
        }
    }
}
