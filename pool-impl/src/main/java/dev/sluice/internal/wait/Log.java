package dev.sluice.internal.wait;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Where failures go that have no caller to be thrown to. Nothing here throws: a line that cannot be written is lost. */
public final class Log {

    private Log() {}

    /** Uses no format string, so a pool's name stays text whatever is in it. */
    public static void log(Level level, @Nullable String poolName, String message, @Nullable Throwable thrown) {
        try {
            System.getLogger("dev.sluice")
                    .log(level, poolName == null ? message : "Pool \"" + poolName + "\": " + message, thrown);
        } catch (Throwable lost) {
            // There is no memory, or the application's log handler is at fault. Either way there is nobody left to
            // tell.
        }
    }

    /** Says that users' code has thrown, and names it by its role and its class. */
    public static void threw(@Nullable String poolName, String role, Object culprit, Throwable thrown) {
        try {
            log(Level.WARNING, poolName, role + " " + culprit.getClass().getName() + " threw", thrown);
        } catch (Error lost) {
            // There is no memory for the message.
        }
    }

    /** Reports {@code thrown} as if it had ended this thread, which lives on. */
    public static void uncaught(@Nullable String poolName, Throwable thrown) {
        Thread thread = Thread.currentThread();
        try {
            thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
        } catch (Throwable fromHandler) {
            log(Level.WARNING, poolName, "the uncaught-exception handler threw", fromHandler);
        }
    }
}
