package dev.sluice.kafka;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.kafka.Delivery.State;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * The records whose last try has failed. Each keeps its key halted in the executor until it is tried again, is taken by the
 * dead-letter hook, or is dropped.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>Such a record is in {@link #waiting} or {@link #halted}, or else the one thread that took it out is acting on it. So
 *       each halt ends once.
 *   <li>A dropped record does not keep its key. A record is added to its set before the cutoff is read, and {@link
 *       #removeDropped} reads the sets after the cutoff is lowered.
 * </ol>
 */
final class FailedRecords {

    final LongAdder deadLettered = new LongAdder();

    private final Pools pools;
    private final KeyedExecutor<Object> keys;
    private final RetryPolicy policy;
    private final Log log;
    private final Consumer<Throwable> onFault;

    /** For their next try, or for the first call of the hook. */
    private final Set<Delivery> waiting = ConcurrentHashMap.newKeySet();

    /** Out of tries, with no hook or with one that has failed. */
    private final Set<Delivery> halted = ConcurrentHashMap.newKeySet();

    /** {@code onFault} hears of a throw that has left a record with no way to go on. */
    FailedRecords(Pools pools, KeyedExecutor<Object> keys, RetryPolicy policy, Log log, Consumer<Throwable> onFault) {
        this.pools = pools;
        this.keys = keys;
        this.policy = policy;
        this.log = log;
        this.onFault = onFault;
    }

    void add(Delivery delivery, Throwable failure) {
        delivery.lastFailure = failure;
        delivery.failures++;
        delivery.state = State.UNFINISHED;
        if (delivery.isDropped()) {
            keys.resume(delivery.key);
        } else if (!isOutOfTries(delivery)) {
            log.log(Level.DEBUG, () -> "will try " + delivery + " again", failure);
            long backoff = policy.backoffNanos(delivery.failures);
            hold(delivery, waiting);
            after(backoff, () -> proceed(delivery));
        } else if (policy.deadLetter() != null) {
            hold(delivery, waiting);
            proceedOnHookThread(delivery);
        } else {
            delivery.failures = 0; // So that retryHalted gives it all of its tries again.
            hold(delivery, halted);
            log.log(
                    Level.ERROR,
                    () -> "has halted the key of " + delivery + ", which failed its last of " + policy.tries()
                            + " tries. That partition commits nothing from there on. Mend the cause and call"
                            + " retryHalted(), or give the consumer a dead-letter hook.",
                    failure);
        }
    }

    private boolean isOutOfTries(Delivery delivery) {
        return delivery.failures >= policy.tries();
    }

    private void hold(Delivery delivery, Set<Delivery> set) {
        set.add(delivery);
        if (delivery.isDropped()) { // Invariant 2.
            proceed(delivery);
        }
    }

    /** The step is a listener and not the timer's task, which the user's decorator could fail or skip. */
    private void after(long nanos, Runnable step) {
        pools.handlers
                .schedule(() -> {}, nanos, TimeUnit.NANOSECONDS)
                .addListener(step, MoreExecutors.directExecutor());
    }

    private void proceedOnHookThread(Delivery delivery) {
        try {
            pools.hook.execute(() -> proceed(delivery));
        } catch (RuntimeException | Error thrown) {
            onFault.accept(thrown);
        }
    }

    /** Takes a record's next step, unless another thread has taken the record. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback reports its own failure.
    private void proceed(Delivery delivery) {
        try {
            if (!waiting.remove(delivery) && !halted.remove(delivery)) { // Invariant 1.
                return;
            }
            if (delivery.isDropped()) {
                keys.resume(delivery.key);
            } else if (isOutOfTries(delivery)) {
                callHook(delivery);
            } else {
                var retry = keys.retry(delivery.key);
                checkState(retry.isPresent(), "the key of %s went on without it, through the pool", delivery);
                retry.get().whenComplete(delivery);
            }
        } catch (RuntimeException | Error thrown) {
            onFault.accept(thrown);
        }
    }

    private void callHook(Delivery delivery) {
        if (!delivery.tryStart()) {
            delivery.state = State.UNFINISHED;
            keys.resume(delivery.key);
            return;
        }
        Throwable cause = requireNonNull(delivery.lastFailure);
        try {
            requireNonNull(policy.deadLetter()).accept(delivery.record, cause);
        } catch (Throwable failure) {
            onHookFailed(delivery, failure);
            return;
        }
        if (!pools.isShutdown()) { // Or it may have returned only because it was interrupted.
            deadLettered.increment();
            delivery.state = State.DONE;
            keys.resume(delivery.key);
            log.log(Level.WARNING, () -> "gave " + delivery + " to the dead-letter hook", cause);
        }
    }

    private void onHookFailed(Delivery delivery, Throwable failure) {
        log.log(Level.ERROR, () -> "will call its dead-letter hook again: it failed for " + delivery, failure);
        long backoff = policy.backoffNanos(++delivery.failures - policy.tries());
        delivery.state = State.UNFINISHED;
        hold(delivery, halted);
        after(backoff, () -> proceedOnHookThread(delivery));
    }

    /** Returns how many records it retried. With a hook there is nothing to do, since that is called again anyway. */
    int retryHalted() {
        // A copy, or a record that halts again meanwhile could be found again.
        List<Delivery> retried = policy.deadLetter() == null ? List.copyOf(halted) : List.of();
        retried.forEach(this::proceed);
        return retried.size();
    }

    void removeDropped() {
        for (Delivery delivery : Iterables.concat(waiting, halted)) {
            if (delivery.isDropped()) {
                proceed(delivery);
            }
        }
    }

    int size() {
        return waiting.size() + halted.size();
    }

    int halted() {
        return halted.size();
    }
}
