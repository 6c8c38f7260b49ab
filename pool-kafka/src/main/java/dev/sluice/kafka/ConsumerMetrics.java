package dev.sluice.kafka;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Shows the {@link ConsumerStats} of a consumer in Micrometer, tagged with its name, until it has ended.
 *
 * <pre>{@code new ConsumerMetrics(consumer).bindTo(registry);}</pre>
 */
public final class ConsumerMetrics implements MeterBinder {

    private static final String PREFIX = "sluice.consumer.";

    private final OrderedConsumer consumer;
    private final Tags tags;

    /** Describes the meters of {@code consumer}. Nothing is registered until {@link #bindTo}. */
    public ConsumerMetrics(OrderedConsumer consumer) {
        this.consumer = requireNonNull(consumer, "consumer is null. Give one that has been started.");
        tags = Tags.of("name", consumer.name());
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        requireNonNull(registry, "registry is null. Give the MeterRegistry that should show the consumer.");
        List<Meter> meters = List.of(
                gauge(registry, "lag", "Offsets past the finished prefixes", ConsumerStats::lag),
                gauge(registry, "in.flight", "Records that are polled and not done", ConsumerStats::inFlight),
                gauge(registry, "halted", "Records that have halted their keys", ConsumerStats::halted),
                gauge(registry, "partitions", "Assigned partitions", ConsumerStats::partitions),
                gauge(registry, "partitions.paused", "Paused partitions", ConsumerStats::pausedPartitions),
                counter(registry, "handled", "Records that were handled", ConsumerStats::handled),
                counter(registry, "retries", "Tries after a record's first", ConsumerStats::retries),
                counter(registry, "dead.lettered", "Records given to the hook", ConsumerStats::deadLettered));
        // A registry keeps the first meter of a name, so these would hide those of the consumer that replaces this one.
        consumer.onEnd(() -> meters.forEach(registry::remove));
    }

    private Meter gauge(MeterRegistry registry, String name, String description, ToDoubleFunction<ConsumerStats> read) {
        return Gauge.builder(PREFIX + name, consumer, source -> read.applyAsDouble(source.stats()))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    private Meter counter(
            MeterRegistry registry, String name, String description, ToDoubleFunction<ConsumerStats> read) {
        return FunctionCounter.builder(PREFIX + name, consumer, source -> read.applyAsDouble(source.stats()))
                .description(description)
                .tags(tags)
                .register(registry);
    }
}
