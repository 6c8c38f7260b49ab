package dev.sluice.kafka;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import dev.sluice.Sluice;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Growth;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.Sizing;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Collects the settings of an {@link OrderedConsumer}. It can start any number of consumers, and is not thread-safe. A setter
 * throws {@link IllegalArgumentException} for a bad value at once.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class ConsumerBuilder<K, V> {

    private static final int MOST_THREADS = 1_000;
    private static final int MOST_STAGES = 10_000;
    private static final int FEWEST_THREADS_FOR_STAGES = 4;
    private static final Duration LONGEST_DEFAULT_WAIT = Duration.ofSeconds(10);

    /** Kafka's rule for the name of a topic. */
    private static final Pattern TOPIC = Pattern.compile("[a-zA-Z0-9._-]{1,249}");

    private final String name;
    private final ClientProperties properties;
    private final RecordDecoder<K, V> decoder;

    private @Nullable BiConsumer<Consumer<?, ?>, ConsumerRebalanceListener> subscription;
    private @Nullable Integer concurrency;
    private AdaptiveMode adaptive = AdaptiveMode.ON;
    private int tries = 10;
    private Duration firstBackoff = Duration.ofMillis(100);
    private Duration longestBackoff = Duration.ofSeconds(10);
    private @Nullable DeadLetterHook deadLetter;
    private int maxAhead = 10_000;
    private long maxBufferedBytes = 64L << 20;
    private Duration commitInterval = Duration.ofSeconds(1);
    private @Nullable Duration gracePeriod;
    private java.util.function.Consumer<Sluice.Builder> editPool = pool -> {};
    private Function<Map<String, Object>, Consumer<byte[], byte[]>> newClient = KafkaConsumer::new;

    ConsumerBuilder(String name, Map<?, ?> properties, Deserializer<K> keys, Deserializer<V> values) {
        Sluice.builder(name); // It has the rules for a name.
        this.name = name;
        this.properties = new ClientProperties(
                requireNonNull(properties, "properties is null. Give at least bootstrap.servers and group.id."));
        decoder = new RecordDecoder<>(
                requireNonNull(keys, "the keys' deserializer is null. Give one, such as new StringDeserializer()."),
                requireNonNull(
                        values, "the values' deserializer is null. Give one, such as new StringDeserializer()."));
    }

    /** The topics to consume. */
    public ConsumerBuilder<K, V> topics(String... topics) {
        checkArgument(topics.length > 0, "topics is empty. Give at least one.");
        for (String topic : topics) {
            checkArgument(
                    topic != null && TOPIC.matcher(topic).matches(),
                    "a topic is \"%s\", but must be 1 to 249 letters, digits, dots, hyphens or underscores. Give each"
                            + " topic as an argument of its own, with no spaces.",
                    topic);
        }
        List<String> copy = List.copyOf(Arrays.asList(topics));
        subscription = (client, listener) -> client.subscribe(copy, listener);
        return this;
    }

    /** Consumes every topic whose name matches, now or later. */
    public ConsumerBuilder<K, V> topics(Pattern pattern) {
        requireNonNull(pattern, "pattern is null. Give one, or give the topics by name.");
        subscription = (client, listener) -> client.subscribe(pattern, listener);
        return this;
    }

    /** Handles up to this many records at once. By default the consumer finds the best number. */
    public ConsumerBuilder<K, V> concurrency(int records) {
        concurrency = checkPositive("concurrency", records);
        adaptive = AdaptiveMode.OFF;
        return this;
    }

    /** Finds the best concurrency, up to this. By default, 1,000, or 10,000 for {@link #startAsync}. */
    public ConsumerBuilder<K, V> maxConcurrency(int records) {
        concurrency = checkPositive("maxConcurrency", records);
        adaptive = AdaptiveMode.ON;
        return this;
    }

    /** How many times the handler gets a record, the first time included. By default, 10. */
    public ConsumerBuilder<K, V> tries(int tries) {
        this.tries = checkPositive("tries", tries);
        return this;
    }

    /** The wait after a failure, which starts at {@code first} and doubles. By default, from 100 ms to 10 s. */
    public ConsumerBuilder<K, V> backoff(Duration first, Duration longest) {
        checkPositive("the first backoff", first);
        checkArgument(
                checkPositive("the longest backoff", longest).compareTo(first) >= 0,
                "the longest backoff is %s, but must be at least the first, %s. Swap them, or raise it.",
                longest,
                first);
        firstBackoff = first;
        longestBackoff = longest;
        return this;
    }

    /** Takes a record after its last try. With no hook, which is the default, the record halts its key. */
    public ConsumerBuilder<K, V> deadLetter(DeadLetterHook hook) {
        deadLetter = requireNonNull(hook, "the dead-letter hook is null. Give one, or leave this out.");
        return this;
    }

    /** Pauses a partition that is this many records past its finished prefix. By default, 10,000. */
    public ConsumerBuilder<K, V> maxAhead(int records) {
        maxAhead = checkPositive("maxAhead", records);
        return this;
    }

    /** Pauses a partition whose records past its finished prefix take its share of this much memory. By default, 64 MiB. */
    public ConsumerBuilder<K, V> maxBufferedBytes(long bytes) {
        checkArgument(
                bytes >= 1, "maxBufferedBytes is %s, but must be at least 1. Leave it out for the default.", bytes);
        maxBufferedBytes = bytes;
        return this;
    }

    /** How often to commit. By default, each second. */
    public ConsumerBuilder<K, V> commitInterval(Duration interval) {
        commitInterval = checkPositive("commitInterval", interval);
        return this;
    }

    /**
     * How long a rebalance or a close waits for running records. By default, 10 s, or a third of {@code
     * max.poll.interval.ms} if that is less. It can be up to half of that.
     */
    public ConsumerBuilder<K, V> gracePeriod(Duration grace) {
        requireNonNull(grace, "gracePeriod is null. Give a time, or leave this out.");
        checkArgument(!grace.isNegative(), "gracePeriod is %s, but must not be negative. Use zero not to wait.", grace);
        checkArgument(
                grace.compareTo(properties.maxPollInterval().dividedBy(2)) <= 0,
                "gracePeriod is %s, but must be at most half of max.poll.interval.ms, which is %s, or the wait could"
                        + " cost the consumer its membership. Lower the one, or raise the other.",
                grace,
                properties.maxPollInterval().toMillis());
        gracePeriod = grace;
        return this;
    }

    /** Edits the consumer's own pool: to give it virtual threads, a run deadline or a decorator, for example. */
    public ConsumerBuilder<K, V> pool(java.util.function.Consumer<Sluice.Builder> edit) {
        editPool = editPool.andThen(requireNonNull(edit, "the pool's edit is null. Give one, or leave this out."));
        return this;
    }

    /**
     * Makes Kafka's client from the completed properties, so that you can wrap it or bind its meters. The consumer owns the
     * result, and closes it. By default, {@code KafkaConsumer::new}.
     */
    public ConsumerBuilder<K, V> client(Function<Map<String, Object>, Consumer<byte[], byte[]>> factory) {
        newClient = requireNonNull(factory, "the client's factory is null. Give one, or leave this out.");
        return this;
    }

    /**
     * Starts a consumer whose handler blocks. It keeps the JVM alive until it is closed. A record is done when the handler
     * returns, so give one that returns a stage to {@link #startAsync}.
     */
    public OrderedConsumer start(RecordHandler<K, V> handler) {
        requireNonNull(handler, "handler is null. Give one.");
        int most = requireNonNullElse(concurrency, MOST_THREADS);
        return start(most, most, record -> {
            handler.handle(decoder.decode(record));
            return Dispatcher.SUCCEEDED;
        });
    }

    /** Starts a consumer whose handler returns a stage. It has about one thread for each processor. */
    public OrderedConsumer startAsync(AsyncRecordHandler<K, V> handler) {
        requireNonNull(handler, "handler is null. Give one.");
        return start(
                requireNonNullElse(concurrency, MOST_STAGES),
                Math.max(FEWEST_THREADS_FOR_STAGES, Sizing.cpuBound()),
                record -> handler.handle(decoder.decode(record)));
    }

    private OrderedConsumer start(int mostRecords, int threads, AsyncRecordHandler<byte[], byte[]> handler) {
        checkState(subscription != null, "consumer \"%s\" has no topics. Call topics(...) before you start it.", name);
        Pools pools = new Pools(newPool(threads));
        Consumer<byte[], byte[]> client = null;
        try {
            KeyedExecutor<Object> keys = pools.handlers.keyed(
                    "records",
                    settings -> settings.threads(mostRecords)
                            .adaptive(adaptive)
                            .afterFailure(AfterFailure.HALT)
                            .oldestFirst(true) // Old records hold back the commit, and a hot key has no time to lose.
                            .capacity(Integer.MAX_VALUE)); // FlowControl bounds it.
            Log log = new Log(name);
            RetryPolicy retries = new RetryPolicy(tries, firstBackoff, longestBackoff, deadLetter);
            Dispatcher dispatcher = new Dispatcher(pools, keys, handler, retries, log);
            client = requireNonNull(newClient.apply(properties.toMap()), "the client's factory returned null");
            FlowControl flowControl = new FlowControl(maxAhead, maxBufferedBytes);
            PollLoop loop = new PollLoop(client, pools, dispatcher, flowControl, timing(), log);
            subscription.accept(client, loop.assignment);
            OrderedConsumer consumer = new OrderedConsumer(name, pools, keys, dispatcher, loop);
            consumer.start();
            return consumer;
        } catch (RuntimeException | Error thrown) {
            pools.shutdownNow();
            if (client != null) {
                client.close();
            }
            throw thrown;
        }
    }

    private ScheduledPool newPool(int threads) {
        Sluice.Builder builder = Sluice.builder(name)
                .coreThreads(0)
                .maxThreads(threads)
                .growth(Growth.THREADS_FIRST)
                .maxTimers(Integer.MAX_VALUE);
        editPool.accept(builder);
        return builder.buildScheduled();
    }

    private PollLoop.Timing timing() {
        Duration wait = Comparators.min(
                LONGEST_DEFAULT_WAIT, properties.maxPollInterval().dividedBy(3));
        return new PollLoop.Timing(commitInterval, requireNonNullElse(gracePeriod, wait), wait);
    }

    private static int checkPositive(String setting, int value) {
        checkArgument(value >= 1, "%s is %s, but must be at least 1. Leave it out for the default.", setting, value);
        return value;
    }

    private static Duration checkPositive(String setting, Duration value) {
        requireNonNull(value, () -> setting + " is null. Give a time, or leave it out for the default.");
        checkArgument(
                value.compareTo(Duration.ZERO) > 0,
                "%s is %s, but must be more than zero. Leave it out for the default.",
                setting,
                value);
        return value;
    }
}
