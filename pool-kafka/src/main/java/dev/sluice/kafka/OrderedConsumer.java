package dev.sluice.kafka;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.Monitored;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Consumes from Kafka, and handles each record at least once: in order by key, and in parallel within a partition.
 *
 * <pre>{@code
 * OrderedConsumer consumer = OrderedConsumer.builder("orders", properties, new StringDeserializer(), orders)
 *         .topics("orders")
 *         .start(record -> ship(record.value()));
 * }</pre>
 *
 * <p>Keys are compared by their bytes, and records with no key have no order. An offset is committed only when every record
 * before it in its partition is done. After a crash or a rebalance the records past that offset come again, so handling one
 * twice must be harmless. This class is thread-safe.
 */
public final class OrderedConsumer implements AutoCloseable {

    private final String name;
    private final Monitored executor;
    private final Dispatcher dispatcher;
    private final PollLoop loop;
    private final Thread pollingThread;
    private final Pools pools;

    OrderedConsumer(String name, Pools pools, Monitored executor, Dispatcher dispatcher, PollLoop loop) {
        this.name = name;
        this.executor = executor;
        this.dispatcher = dispatcher;
        this.loop = loop;
        pollingThread = new Thread(null, loop, name + "-poller", 0, false);
        pollingThread.setDaemon(false);
        this.pools = pools;
    }

    /**
     * Starts a builder for a consumer that goes by {@code name} in thread names, messages and meters. The deserializers are
     * used as they are: each is called by one thread at a time, and is neither configured nor closed.
     *
     * @param properties for Kafka's client. They need a {@code group.id}, and must not turn auto-commit on.
     */
    public static <K, V> ConsumerBuilder<K, V> builder(
            String name, Map<?, ?> properties, Deserializer<K> keys, Deserializer<V> values) {
        return new ConsumerBuilder<>(name, properties, keys, values);
    }

    void start() {
        pollingThread.start();
    }

    /** The name that it was built with. */
    public String name() {
        return name;
    }

    /** The counts, read without holding up the consumer. */
    public ConsumerStats stats() {
        PartitionGauges gauges = loop.gauges;
        return new StatsSnapshot(
                gauges.lag,
                loop.stopped.isDone() ? 0 : dispatcher.inFlight(),
                dispatcher.handled.sum(),
                dispatcher.retries.sum(),
                dispatcher.failed.deadLettered.sum(),
                dispatcher.failed.halted(),
                gauges.assigned,
                gauges.paused);
    }

    /** The keyed executor that runs the tries, for its limit, its listeners and its {@code PoolMetrics}. */
    public Monitored executor() {
        return executor;
    }

    /** Gives each record that has halted its key all of its tries again, and returns how many. With a hook, that is 0. */
    public int retryHalted() {
        return dispatcher.failed.retryHalted();
    }

    /**
     * A future that completes once this has closed. It fails if the consumer has stopped by itself, as it does when the
     * broker denies it access. Cancelling it has no effect on the consumer.
     */
    public CompletableFuture<@Nullable Void> termination() {
        return loop.termination.copy();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A meter that cannot be removed does no harm.
    void onEnd(Runnable action) {
        loop.stopped.thenRun(action);
    }

    /** Starts to {@linkplain #close close}, and returns at once. */
    public void shutdown() {
        loop.shutdown();
    }

    /**
     * Stops polling, lets the records that have started and those before them finish, commits, and leaves the group. A
     * handler that is still running after the grace period is interrupted, and its record is not committed. Nor is one
     * that is backing off, which this does not wait for.
     *
     * <p>This waits for all of that, unless the caller is one of the consumer's own threads.
     */
    @Override
    public void close() {
        shutdown();
        Thread caller = Thread.currentThread();
        if (caller != pollingThread && !pools.isWorker(caller)) {
            Uninterruptibles.awaitUninterruptibly(loop.closed);
        }
    }

    @Override
    public String toString() {
        return "OrderedConsumer \"" + name + "\"";
    }
}
