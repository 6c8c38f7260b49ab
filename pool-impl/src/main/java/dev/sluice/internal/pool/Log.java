package dev.sluice.internal.pool;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Where failures go that have no caller to be thrown to. */
public final class Log {

    private Log() {}

    /** Uses no format string, so a pool's name stays text whatever is in it. */
    public static void log(Level level, String poolName, String message, @Nullable Throwable thrown) {
        System.getLogger("dev.sluice").log(level, "Pool \"" + poolName + "\": " + message, thrown);
    }

    /** Reports {@code thrown} as if it had ended this thread, which lives on. */
    public static void uncaught(String poolName, Throwable thrown) {
        Thread thread = Thread.currentThread();
        try {
            thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
        } catch (Throwable fromHandler) {
            log(Level.WARNING, poolName, "the uncaught-exception handler threw", fromHandler);
        }
    }
}
