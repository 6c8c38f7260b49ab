package dev.sluice.internal.executor;

import dev.sluice.api.RejectReason;
import org.jspecify.annotations.Nullable;

/**
 * The result of one attempt to admit a task.
 *
 * @param reason why the task was rejected, or null if it was accepted
 * @param threads how many workers there were when that was decided
 * @param cause what kept a thread from starting, if that was tried
 */
public record AdmissionResult(
        @Nullable RejectReason reason,
        int threads,
        @Nullable Throwable cause) {
    public static final AdmissionResult ACCEPTED = new AdmissionResult(null, 0, null);

    /** This result, or null if waiting for room could change it. */
    public @Nullable AdmissionResult unlessFull() {
        return reason == RejectReason.FULL ? null : this;
    }
}
