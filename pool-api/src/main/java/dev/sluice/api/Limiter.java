package dev.sluice.api;

import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many calls run at once, for code that is on a thread of its own already. Callers beyond the limit wait
 * in the order that they came. A limiter has no threads, and needs no closing.
 *
 * <pre>{@code
 * Limiter partner = Sluice.limiter("partner", limit -> limit.adaptive());
 * String reply = partner.call(() -> client.get(url));
 * }</pre>
 *
 * <p>Its statistics count calls as tasks. This interface is not meant to be implemented elsewhere, and may gain methods.
 */
public interface Limiter extends Monitored {

    /**
     * Waits for a permit, and then runs {@code work} on this thread. If that throws, the call counts as failed.
     *
     * @throws RejectedExecutionException if the limiter is full or overloaded; {@code work} has then not run
     * @throws InterruptedException if this thread is interrupted before it has a permit
     */
    <T extends @Nullable Object> T call(Callable<T> work) throws Exception;

    /**
     * Waits for a permit, which the caller must release. Use this for work that ends on another thread.
     *
     * <pre>{@code
     * Limiter.Permit permit = partner.acquire();
     * client.sendAsync(request).whenComplete((reply, failure) -> permit.release(failure));
     * }</pre>
     *
     * @throws RejectedExecutionException if the limiter is full or overloaded
     */
    Permit acquire() throws InterruptedException;

    /** Like {@link #acquire}, but never waits. If no permit is free it is empty, and counts as a FULL rejection. */
    Optional<Permit> tryAcquire();

    /**
     * Changes any number of settings in one step. Calls that are running or waiting go on.
     *
     * @param change given the current settings to edit; called again if another change gets in first
     */
    void reconfigure(Consumer<LimiterSettings> change);

    /** The right to run one call. Any thread may release it, and only the first release counts. */
    interface Permit {

        /** Ends the call as a success. */
        void release();

        /** Ends the call as failed, or as a success if {@code failure} is null. An adaptive limit counts only successes. */
        void release(@Nullable Throwable failure);
    }
}
