package dev.sluice.stress.soak;

import com.google.common.base.Throwables;
import dev.sluice.api.DeadlineException;

/** A failure that the soak caused on purpose. */
final class Planned extends RuntimeException {
    private static final long serialVersionUID = 1;

    Planned() {
        super("planned", null, false, false);
    }

    /** Makes {@code thread} pass on only the failures that were not planned. */
    static Thread expectOn(Thread thread, Thread.UncaughtExceptionHandler onFailure) {
        thread.setUncaughtExceptionHandler(unless(onFailure));
        return thread;
    }

    static Thread.UncaughtExceptionHandler unless(Thread.UncaughtExceptionHandler onFailure) {
        return (where, thrown) -> {
            if (!explains(thrown)) {
                onFailure.uncaughtException(where, thrown);
            }
        };
    }

    /** A plain task's deadline is a checked exception, and so may come wrapped. */
    static boolean isDeadline(Throwable thrown) {
        return Throwables.getRootCause(thrown) instanceof DeadlineException;
    }

    /** Whether this is a planned failure, a deadline, or the pool's report of a decorator that skipped its task. */
    static boolean explains(Throwable thrown) {
        return thrown instanceof Planned
                || isDeadline(thrown)
                || (thrown instanceof IllegalStateException
                        && String.valueOf(thrown.getMessage()).contains("decorator"));
    }
}
