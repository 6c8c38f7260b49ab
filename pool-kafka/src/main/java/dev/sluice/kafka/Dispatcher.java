package dev.sluice.kafka;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.KeyedExecutor;
import dev.sluice.kafka.Delivery.State;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Makes the tries of each record, on a keyed executor whose keys halt after a failure. */
@SuppressWarnings("FutureReturnValueIgnored") // Each callback here reports its own failure.
final class Dispatcher implements Delivery.Owner {

    static final CompletionStage<?> SUCCEEDED = CompletableFuture.completedFuture(null);

    final LongAdder handled = new LongAdder();
    final LongAdder retries = new LongAdder();
    final FailedRecords failed;

    private final KeyedExecutor<Object> keys;
    private final AsyncRecordHandler<byte[], byte[]> handler;

    /** Only the polling thread uses this. */
    private long recordsWithoutKey;

    private volatile @Nullable Throwable fault;

    Dispatcher(
            Pools pools,
            KeyedExecutor<Object> keys,
            AsyncRecordHandler<byte[], byte[]> handler,
            RetryPolicy policy,
            Log log) {
        this.keys = keys;
        this.handler = handler;
        failed = new FailedRecords(pools, keys, policy, log, thrown -> fault = thrown);
    }

    void submit(ConsumerRecord<byte[], byte[]> record, PartitionWindow window) {
        // Latin-1 gives each byte a character of its own. A record with no key gets a new Long, which equals no String.
        Object key = record.key() == null ? (Object) recordsWithoutKey++ : new String(record.key(), ISO_8859_1);
        Delivery delivery = window.add(record, key, this);
        keys.composeAsync(key, delivery).whenComplete(delivery);
    }

    @Override
    public CompletionStage<?> startTry(Delivery delivery) {
        delivery.droppedAtStart = !delivery.tryStart();
        if (delivery.droppedAtStart) {
            return SUCCEEDED;
        }
        if (delivery.lastFailure != null) {
            retries.increment();
        }
        boolean followed = false;
        delivery.inHandler = true;
        try {
            CompletionStage<?> stage = requireNonNull(handler.handle(delivery.record), "the handler returned no stage");
            if (stage == SUCCEEDED) {
                return stage;
            }
            CompletionStage<?> end = follow(stage, delivery);
            followed = true;
            return end;
        } catch (Exception failure) {
            return CompletableFuture.failedFuture(failure);
        } finally {
            if (!followed) {
                delivery.inHandler = false;
            }
        }
    }

    /**
     * Returns a stage that ends with {@code stage} and cannot be cancelled. A run limit would otherwise cancel the handler's
     * future, which ends that but not the work behind it, and the key's next try would start beside that work.
     */
    private static CompletionStage<?> follow(CompletionStage<?> stage, Delivery delivery) {
        CompletableFuture<@Nullable Void> end = new CompletableFuture<>();
        stage.whenComplete((result, failure) -> {
            delivery.inHandler = false;
            if (failure == null) {
                end.complete(null);
            } else {
                end.completeExceptionally(failure);
            }
        });
        return end.minimalCompletionStage();
    }

    @Override
    public void endTry(Delivery delivery, @Nullable Throwable failure) {
        try {
            if (keys.isShutdown()) { // The handler may have returned only because it was interrupted.
                return;
            }
            if (failure == null) {
                onSuccess(delivery);
            } else if (failure instanceof CancellationException && delivery.state != State.RUNNING) {
                // The task was taken out of the queue, which does not halt its key.
                checkState(delivery.isDropped(), "%s was cancelled through the consumer's pool", delivery);
            } else {
                boolean wrapped = failure instanceof CompletionException && failure.getCause() != null;
                failed.add(delivery, wrapped ? requireNonNull(failure.getCause()) : failure);
            }
        } catch (RuntimeException | Error thrown) {
            fault = thrown;
        }
    }

    private void onSuccess(Delivery delivery) {
        checkState(delivery.state == State.RUNNING, "a decorator of the consumer's pool did not run %s", delivery);
        if (delivery.droppedAtStart) {
            delivery.state = State.UNFINISHED;
        } else {
            handled.increment();
            delivery.state = State.DONE;
        }
    }

    /** Frees the memory and the keys of the records that have been dropped. */
    void removeDropped() {
        // Only first tries, since cancelling a retry would halt its key again.
        keys.cancelQueued(task -> task instanceof Delivery queued && queued.state == State.NEW && queued.isDropped());
        failed.removeDropped();
    }

    /** What has left a record with no way to go on, such as a full heap. The consumer must then stop. */
    @Nullable
    Throwable fault() {
        return fault;
    }

    long inFlight() {
        return keys.pending() + failed.size();
    }
}
