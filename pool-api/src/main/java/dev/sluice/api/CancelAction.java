package dev.sluice.api;

import org.jspecify.annotations.Nullable;

/**
 * Stops work that an interrupt cannot, or would stop badly, such as a database query. See {@code Sluice.onCancel}.
 *
 * <pre>{@code ResultSet rows = Sluice.onCancel(statement::cancel, statement::executeQuery);}</pre>
 */
@FunctionalInterface
public interface CancelAction {

    /** Runs on a thread of its own while the work is still under way. What it throws is logged. */
    void cancel() throws Exception;

    /**
     * The work that an action stops.
     *
     * @param <T> its result
     * @param <X> what it throws
     */
    @FunctionalInterface
    interface Work<T extends @Nullable Object, X extends Exception> {

        /** Does the work. */
        T call() throws X;
    }
}
