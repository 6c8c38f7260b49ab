package dev.sluice.internal.util;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Where failures go that have no caller to be thrown to. Nothing here throws: a line that cannot be written is lost. */
public final class Log {

    /**
     * A text that is made when its class is initialized. The first use of a string literal allocates, and so can fail in the
     * very {@code catch} block that is dealing with a full heap.
     */
    public record Message(String text) {}

    private static final Level WARNING = Level.WARNING;
    private static final Message HANDLER_THREW = new Message("the uncaught-exception handler threw");

    private Log() {}

    public static void warn(@Nullable String poolName, Message message, Throwable thrown) {
        log(WARNING, poolName, message.text(), thrown);
    }

    /** Uses no format string, so a pool's name stays text whatever is in it. */
    public static void log(Level level, @Nullable String poolName, String message, @Nullable Throwable thrown) {
        try {
            System.getLogger("dev.sluice")
                    .log(level, poolName == null ? message : "Pool \"" + poolName + "\": " + message, thrown);
        } catch (Throwable lost) {
            // There is no memory, or the application's log handler is at fault. Nobody is left to tell.
        }
    }

    /** Says that users' code has thrown, and names it by its role and its class. */
    public static void threw(@Nullable String poolName, Message role, Object culprit, Throwable thrown) {
        try {
            log(Level.WARNING, poolName, role.text() + " " + culprit.getClass().getName() + " threw", thrown);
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
            warn(poolName, HANDLER_THREW, fromHandler);
        }
    }
}
