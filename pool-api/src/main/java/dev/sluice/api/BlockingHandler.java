package dev.sluice.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** The stock handler that makes the submitter wait. */
record BlockingHandler(Duration timeout) implements RejectHandler {

    BlockingHandler {
        requireNonNull(timeout, "block timeout is null. Give a duration, or call block() to wait without a limit.");
        checkArgument(
                !timeout.isNegative(),
                "block timeout is %s, but must not be negative. Call block() to wait without a limit.",
                timeout);
    }

    @Override
    public void onReject(Rejection rejection) {
        if (!rejection.reason().isLackOfRoom() || !rejection.awaitRoom(timeout)) {
            throw rejection.toException();
        }
    }

    @Override
    public String toString() {
        return timeout.equals(ChronoUnit.FOREVER.getDuration()) ? "block()" : "block(" + timeout + ")";
    }
}
