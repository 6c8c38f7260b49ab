package dev.sluice.api;

import java.time.Duration;
import java.util.concurrent.TimeoutException;

/** Why a task's future has failed, when the task passed one of its {@link Deadlines}. It has no stack trace. */
public final class DeadlineException extends TimeoutException {

    private static final long serialVersionUID = 1;

    /** Which limit was passed. */
    public enum Kind {
        /** The task waited too long. It did not run, and never will. */
        QUEUE,
        /** The task ran too long. It has been interrupted, and may still be running. */
        RUN
    }

    private final Kind kind;

    /** Makes one for a task of the named pool. */
    public DeadlineException(String poolName, Kind kind, Duration limit) {
        super("Pool \"" + poolName + "\": the task "
                + (kind == Kind.QUEUE
                        ? "waited past its queue deadline of " + limit + ", and did not run"
                        : "ran past its run deadline of " + limit + ", and was interrupted"));
        this.kind = kind;
    }

    /** Which limit was passed. */
    public Kind kind() {
        return kind;
    }

    /** Takes no trace: it would show only the timer's thread, and an overloaded pool makes many of these. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
