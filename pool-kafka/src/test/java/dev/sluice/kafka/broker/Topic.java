package dev.sluice.kafka.broker;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.Broker;
import dev.sluice.kafka.ConsumerBuilder;
import dev.sluice.kafka.OrderedConsumer;
import dev.sluice.kafka.RecordHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** One test's topic, and the group of the same name. Closing it closes the consumers that it started. */
final class Topic implements AutoCloseable {

    private static final AtomicInteger TOPICS = new AtomicInteger();

    final String name = "topic-" + TOPICS.incrementAndGet();
    final Broker broker;

    private final Producer<byte[], byte[]> producer;
    private final List<OrderedConsumer> consumers = new ArrayList<>();
    private int partitions;

    Topic(Broker broker) {
        this.broker = broker;
        // With more requests in flight, one that a new partition refuses can be overtaken, and then refused for good.
        producer = broker.newProducer(Map.of("max.in.flight.requests.per.connection", 1));
    }

    void create(int partitions) throws InterruptedException, ExecutionException {
        create(partitions, Map.of());
    }

    void create(int partitions, Map<String, String> settings) throws InterruptedException, ExecutionException {
        this.partitions = partitions;
        broker.createTopic(name, partitions, settings);
    }

    /** Sends {@code count} empty records, and returns once the broker has them. */
    void send(int partition, int count, IntFunction<String> key) throws InterruptedException, ExecutionException {
        send(IntStream.range(0, count)
                .mapToObj(
                        i -> new ProducerRecord<>(name, partition, key.apply(i).getBytes(UTF_8), new byte[0]))
                .toList());
    }

    void send(List<ProducerRecord<byte[], byte[]>> records) throws InterruptedException, ExecutionException {
        var replies = records.stream().map(producer::send).toList();
        for (Future<?> reply : replies) {
            reply.get();
        }
    }

    ConsumerBuilder<String, String> consumer(Protocol protocol) {
        return consumer(protocol, Map.of());
    }

    ConsumerBuilder<String, String> consumer(Protocol protocol, Map<String, ?> more) {
        Map<String, Object> properties = protocol.properties(broker.address(), name);
        properties.putAll(more);
        return OrderedConsumer.builder(name, properties, new StringDeserializer(), new StringDeserializer())
                .topics(name)
                .concurrency(16)
                .commitInterval(Duration.ofMillis(50));
    }

    OrderedConsumer start(ConsumerBuilder<String, String> builder, RecordHandler<String, String> handler) {
        OrderedConsumer consumer = builder.start(handler);
        consumers.add(consumer);
        return consumer;
    }

    /** The group's offset in each partition, or 0 where it has none. */
    List<Long> committed() throws InterruptedException, ExecutionException {
        Map<TopicPartition, OffsetAndMetadata> offsets = broker.admin()
                .listConsumerGroupOffsets(name)
                .partitionsToOffsetAndMetadata()
                .get();
        return partitions().stream()
                .map(offsets::get)
                .map(offset -> offset == null ? 0 : offset.offset())
                .toList();
    }

    long committed(int partition) throws InterruptedException, ExecutionException {
        return committed().get(partition);
    }

    /** The end of each partition's log. */
    List<Long> ends() throws InterruptedException, ExecutionException {
        var latest = partitions().stream().collect(toImmutableMap(each -> each, each -> OffsetSpec.latest()));
        var ends = broker.admin().listOffsets(latest).all().get();
        return partitions().stream().map(each -> ends.get(each).offset()).toList();
    }

    ConsumerGroupDescription group() throws InterruptedException, ExecutionException {
        return broker.admin().describeConsumerGroups(List.of(name)).all().get().get(name);
    }

    private List<TopicPartition> partitions() {
        return IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
    }

    /** Fails the test if a consumer has stopped by itself. */
    @Override
    public void close() {
        producer.close(Duration.ZERO);
        consumers.forEach(OrderedConsumer::shutdown);
        consumers.forEach(consumer -> consumer.termination().join());
    }
}
