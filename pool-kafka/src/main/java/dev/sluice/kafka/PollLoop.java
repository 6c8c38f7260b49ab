package dev.sluice.kafka;

import com.google.common.collect.Iterables;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.StaleMemberEpochException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that uses Kafka's client. It polls whatever the handlers do, and nothing has to wake it: a poll is short
 * while records are moving, and grows longer while none are.
 *
 * <p>A throw may come between a poll and the adding of its records. So the loop never goes on after one, which could skip
 * them. It stops, as for a close.
 */
final class PollLoop implements Runnable {

    private static final long SHORTEST_POLL_MILLIS = 1;
    private static final long LONGEST_POLL_MILLIS = 100;
    private static final long LAG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How long handlers get to exit once they have been interrupted. */
    private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(1);

    /** @param requestTimeout for the last commit of a partition, and for leaving the group */
    record Timing(Duration commitInterval, Duration gracePeriod, Duration requestTimeout) {}

    final Assignment assignment;
    final PartitionGauges gauges = new PartitionGauges();

    // These three mark the end, in this order. Users' callbacks come last, since one may block or exit the JVM.
    final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();
    final CountDownLatch closed = new CountDownLatch(1);
    final CompletableFuture<@Nullable Void> termination = new CompletableFuture<>();

    private final Consumer<byte[], byte[]> client;
    private final Pools pools;
    private final Dispatcher dispatcher;
    private final FlowControl flowControl;
    private final Timing timing;
    private final Log log;
    private final Committer committer;
    private final Map<TopicPartition, PartitionWindow> windows;

    private volatile boolean shutDown;
    private @Nullable Throwable failure;

    PollLoop(
            Consumer<byte[], byte[]> client,
            Pools pools,
            Dispatcher dispatcher,
            FlowControl flowControl,
            Timing timing,
            Log log) {
        this.client = client;
        this.pools = pools;
        this.dispatcher = dispatcher;
        this.flowControl = flowControl;
        this.timing = timing;
        this.log = log;
        committer = new Committer(client, timing.requestTimeout(), log);
        assignment = new Assignment(dispatcher, committer, timing.gracePeriod(), log);
        windows = assignment.windows;
    }

    void shutdown() {
        shutDown = true;
    }

    private interface Step {
        void run() throws Throwable;
    }

    /** Made in advance, since the loop may end because the heap is full. */
    private final List<Step> steps = List.of(
            this::pollUntilShutdown,
            this::finishStartedRecords,
            this::stopPools,
            this::commitLast,
            this::closeClient,
            this::logFailure,
            () -> stopped.complete(null),
            closed::countDown);

    @Override
    public void run() {
        for (int i = 0; i < steps.size(); i++) {
            try {
                steps.get(i).run();
            } catch (Throwable thrown) {
                failure = failure == null ? thrown : failure;
            }
        }
        if (failure == null) {
            termination.complete(null);
        } else {
            termination.completeExceptionally(failure);
        }
    }

    private void pollUntilShutdown() throws Throwable {
        long commitInterval = TimeUnit.NANOSECONDS.convert(timing.commitInterval());
        long lastCommit = System.nanoTime();
        long lastLag = lastCommit;
        long pollMillis = SHORTEST_POLL_MILLIS;
        while (!shutDown) {
            ConsumerRecords<byte[], byte[]> records = poll(pollMillis);
            submit(records);
            boolean resumed = flowControl.apply(client, windows);
            gauges.count(windows);
            pollMillis = resumed || !records.isEmpty()
                    ? SHORTEST_POLL_MILLIS
                    : Math.min(2 * pollMillis, LONGEST_POLL_MILLIS);

            long now = System.nanoTime();
            if (now - lastCommit >= commitInterval) {
                lastCommit = now;
                committer.commitAsync(windows);
            }
            if (now - lastLag >= LAG_INTERVAL_NANOS) {
                lastLag = now;
                gauges.measureLag(client, windows, log);
            }
            checkDispatcher();
        }
    }

    private ConsumerRecords<byte[], byte[]> poll(long millis) {
        try {
            return client.poll(Duration.ofMillis(millis));
        } catch (RetriableException | UnknownMemberIdException | StaleMemberEpochException transientError) {
            // The last two come when a member is evicted as it asks for its offsets. The client rejoins by itself.
            log.log(Level.WARNING, () -> "could not poll, and will try again", transientError);
            return ConsumerRecords.empty();
        }
    }

    private void submit(ConsumerRecords<byte[], byte[]> records) {
        for (TopicPartition partition : records.partitions()) {
            PartitionWindow window = assignment.windowOf(partition);
            List<ConsumerRecord<byte[], byte[]>> polled = records.records(partition);
            polled.forEach(record -> dispatcher.submit(record, window));
            if (!polled.isEmpty()) { // An interceptor may have left out nextOffsets.
                ConsumerRecord<?, ?> last = Iterables.getLast(polled);
                window.advanceTo(new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
            }
        }
        // These pass transaction markers and aborted records too, even in a poll that returns no record.
        records.nextOffsets()
                .forEach((partition, next) -> assignment.windowOf(partition).advanceTo(next));
    }

    private void checkDispatcher() throws Throwable {
        Throwable fault = dispatcher.fault();
        if (fault != null) {
            throw fault;
        }
        if (pools.isShutdown()) {
            throw new IllegalStateException("the consumer's pool was shut down. Close the consumer instead.");
        }
    }

    // Closing.

    private void finishStartedRecords() throws InterruptedException {
        windows.values().forEach(window -> window.cutoff.dropUnstarted());
        dispatcher.removeDropped();
        if (!pools.awaitIdle(timing.gracePeriod())) {
            log.log(Level.WARNING, () -> "closes with records that did not finish in its grace period", null);
        }
    }

    /** Before it leaves the group, so that the next owner does not start beside a handler that could be stopped. */
    private void stopPools() throws InterruptedException {
        pools.shutdownNow();
        if (!pools.awaitTermination(EXIT_TIMEOUT)) {
            log.log(Level.WARNING, () -> "closes, though a handler that it interrupted is still running", null);
        }
    }

    private void commitLast() {
        assignment.closing = true;
        // What such a poll returns is discarded, and the commit does not pass it.
        committer.commitOnClose(windows, () -> poll(LONGEST_POLL_MILLIS));
    }

    private void closeClient() {
        windows.clear(); // The client revokes its partitions as it closes.
        gauges.count(windows);
        gauges.lag = 0;
        client.close(CloseOptions.timeout(timing.requestTimeout()));
    }

    private void logFailure() {
        if (failure != null) {
            log.log(Level.ERROR, () -> "has stopped. Its group will deliver what it did not commit again.", failure);
        }
    }
}
