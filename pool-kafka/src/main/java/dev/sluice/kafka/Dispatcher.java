package dev.sluice.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.ScheduledPool;
import dev.sluice.kafka.Delivery.State;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Takes each record through its tries, on a keyed executor whose keys halt after a failure.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A key is halted only by a record that is in {@link #backingOff} or {@link #halted}, or is about to be. Whoever
 *       removes it from there retries the key, so each halt has one retry.
 *   <li>A dropped record starts no try, or else the polling thread sees it running. A try marks its record and then reads
 *       the cutoff. The polling thread lowers the cutoff and then reads the marks.
 *   <li>A dropped record does not keep its key halted. A failed record is added to its set before the cutoff is read, and
 *       {@link #removeDropped} reads the sets after the cutoff is lowered. Its retry does nothing, and so frees the key.
 * </ol>
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each callback and timer here reports its own failure.
final class Dispatcher implements Delivery.Owner {

    static final CompletionStage<?> SUCCEEDED = CompletableFuture.completedFuture(null);

    final LongAdder handled = new LongAdder();
    final LongAdder retries = new LongAdder();
    final LongAdder deadLettered = new LongAdder();

    private final ScheduledPool pool;
    private final KeyedExecutor<Object> keys;
    private final AsyncRecordHandler<byte[], byte[]> handler;
    private final RetryPolicy policy;
    private final Log log;
    private final Set<Delivery> backingOff = ConcurrentHashMap.newKeySet();
    private final Set<Delivery> halted = ConcurrentHashMap.newKeySet();

    /** Only the polling thread uses this. */
    private long recordsWithoutKey;

    private volatile @Nullable Throwable fault;

    Dispatcher(
            ScheduledPool pool,
            KeyedExecutor<Object> keys,
            AsyncRecordHandler<byte[], byte[]> handler,
            RetryPolicy policy,
            Log log) {
        this.pool = pool;
        this.keys = keys;
        this.handler = handler;
        this.policy = policy;
        this.log = log;
    }

    void submit(ConsumerRecord<byte[], byte[]> record, PartitionWindow window) {
        // Latin-1 gives each byte a character of its own. A number equals no such key, and is used once.
        Object key = record.key() == null ? (Object) recordsWithoutKey++ : new String(record.key(), ISO_8859_1);
        Delivery delivery = window.add(record, key, this);
        keys.composeAsync(key, delivery).whenComplete(delivery);
    }

    @Override
    public CompletionStage<?> startTry(Delivery delivery) {
        delivery.state = State.RUNNING;
        delivery.skipped = delivery.isDropped(); // Invariant 2.
        if (delivery.skipped) {
            return SUCCEEDED;
        }
        try {
            if (isOutOfTries(delivery)) {
                requireNonNull(policy.deadLetter()).accept(delivery.record, requireNonNull(delivery.lastFailure));
                return SUCCEEDED;
            }
            if (delivery.lastFailure != null) {
                retries.increment();
            }
            return handler.handle(delivery.record);
        } catch (Exception failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    private boolean isOutOfTries(Delivery delivery) {
        return delivery.failures >= policy.tries();
    }

    @Override
    public void endTry(Delivery delivery, @Nullable Throwable failure) {
        try {
            if (failure == null) {
                onSuccess(delivery);
            } else if (delivery.state == State.RUNNING && !keys.isShutdown()) {
                // A CompletableFuture wraps a failure for its callbacks.
                boolean wrapped = failure instanceof CompletionException && failure.getCause() != null;
                onFailure(delivery, wrapped ? requireNonNull(failure.getCause()) : failure);
            } else if (!delivery.isDropped()) {
                throw new IllegalStateException(delivery + " was cancelled through the consumer's pool", failure);
            }
        } catch (RuntimeException | Error thrown) {
            fault = thrown;
        }
    }

    private void onSuccess(Delivery delivery) {
        if (delivery.skipped) {
            delivery.state = State.STARTED;
            return;
        }
        if (isOutOfTries(delivery)) {
            deadLettered.increment();
            log.log(Level.WARNING, () -> "gave " + delivery + " to the dead-letter hook", delivery.lastFailure);
        } else {
            handled.increment();
        }
        delivery.state = State.DONE;
    }

    private void onFailure(Delivery delivery, Throwable failure) {
        boolean hookFailed = isOutOfTries(delivery);
        delivery.lastFailure = hookFailed ? delivery.lastFailure : failure;
        delivery.failures++;
        delivery.state = State.STARTED;
        if (delivery.isDropped()) {
            backOff(delivery, 0);
        } else if (hookFailed) {
            log.log(Level.ERROR, () -> "will call its dead-letter hook again: it failed for " + delivery, failure);
            backOff(delivery, policy.backoffNanos(delivery.failures - policy.tries()));
        } else if (!isOutOfTries(delivery)) {
            log.log(Level.DEBUG, () -> "will try " + delivery + " again", failure);
            backOff(delivery, policy.backoffNanos(delivery.failures));
        } else if (policy.deadLetter() != null) {
            backOff(delivery, 0);
        } else {
            halt(delivery, failure);
        }
    }

    private void backOff(Delivery delivery, long nanos) {
        backingOff.add(delivery);
        if (nanos == 0 || delivery.isDropped()) { // Invariant 3.
            retry(delivery);
        } else {
            var unused = pool.schedule(() -> retry(delivery), nanos, TimeUnit.NANOSECONDS);
        }
    }

    private void halt(Delivery delivery, Throwable failure) {
        delivery.failures = 0; // For retryHalted.
        halted.add(delivery);
        log.log(
                Level.ERROR,
                () -> "has halted the key of " + delivery + ", which failed its last of " + policy.tries() + " tries."
                        + " That partition commits nothing from there on. Mend the cause and call retryHalted(), or"
                        + " give the consumer a dead-letter hook.",
                failure);
        if (delivery.isDropped()) { // Invariant 3.
            retry(delivery);
        }
    }

    /** Returns false if another thread has done so. */
    private boolean retry(Delivery delivery) {
        try {
            if (!backingOff.remove(delivery) && !halted.remove(delivery)) { // Invariant 1.
                return false;
            }
            keys.retry(delivery.key)
                    .orElseThrow(() -> new IllegalStateException(
                            "the key of " + delivery + " went on without it, through the consumer's pool"))
                    .whenComplete(delivery);
        } catch (RuntimeException | Error thrown) {
            fault = thrown;
        }
        return true;
    }

    /** Returns how many records it retried. */
    int retryHalted() {
        // A copy, or a record that halts again meanwhile could be found again.
        return (int) Set.copyOf(halted).stream().filter(this::retry).count();
    }

    /** Frees the memory and the keys of the records that have been dropped. */
    void removeDropped() {
        // Only first tries, since cancelling a retry would halt its key again.
        keys.cancelQueued(task -> task instanceof Delivery queued && queued.state == State.NEW && queued.isDropped());
        for (Delivery waiting : Iterables.concat(backingOff, halted)) {
            if (waiting.isDropped()) {
                retry(waiting);
            }
        }
    }

    /** What has left a record with no way to go on, such as a full heap. The consumer must then stop. */
    @Nullable
    Throwable fault() {
        return fault;
    }

    long inFlight() {
        return keys.pending() + backingOff.size() + halted.size();
    }

    int halted() {
        return halted.size();
    }
}
