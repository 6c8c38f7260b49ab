package dev.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

/** No thread could be started. Every count is as it was. */
final class StartFailure extends Exception {

    private static final long serialVersionUID = 1;

    /** The cause, when the thread factory has returned null. The JDK allows that, so it is not logged. */
    static final class NullThread extends IllegalStateException {
        private static final long serialVersionUID = 1;

        NullThread() {
            super("the thread factory returned null");
        }
    }

    StartFailure(Throwable cause) {
        super(null, cause, false, false);
    }

    Throwable cause() {
        return requireNonNull(getCause());
    }
}
