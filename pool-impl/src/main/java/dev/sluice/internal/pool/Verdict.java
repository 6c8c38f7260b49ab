package dev.sluice.internal.pool;

import dev.sluice.api.RejectReason;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one admission.
 *
 * @param reason why the task was refused, or null if it was accepted
 * @param threads the workers that the pool had when it decided
 * @param cause what kept a thread from starting, if that was tried
 */
public record Verdict(
        @Nullable RejectReason reason,
        int threads,
        @Nullable Throwable cause) {

    public static final Verdict ACCEPTED = new Verdict(null, 0, null);

    /** This verdict, or null if waiting could change it. */
    public @Nullable Verdict unlessFull() {
        return reason == RejectReason.FULL ? null : this;
    }
}
