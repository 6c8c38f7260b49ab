package dev.sluice.stress.soak;

/** A failure that the soak caused on purpose. */
final class Planned extends RuntimeException {
    private static final long serialVersionUID = 1;

    Planned() {
        super("planned", null, false, false);
    }

    /** Makes {@code thread} pass on only the failures that were not planned. */
    static Thread expectOn(Thread thread, Thread.UncaughtExceptionHandler onFailure) {
        thread.setUncaughtExceptionHandler((where, thrown) -> {
            if (!explains(thrown)) {
                onFailure.uncaughtException(where, thrown);
            }
        });
        return thread;
    }

    /** Whether this is a planned failure, or the pool's report of a decorator that skipped its task. */
    static boolean explains(Throwable thrown) {
        return thrown instanceof Planned
                || (thrown instanceof IllegalStateException
                        && String.valueOf(thrown.getMessage()).contains("decorator"));
    }
}
