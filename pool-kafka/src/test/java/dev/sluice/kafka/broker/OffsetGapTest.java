package dev.sluice.kafka.broker;

import static dev.sluice.kafka.broker.Patience.await;
import static dev.sluice.kafka.broker.Patience.awaitEqual;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnBroker
class OffsetGapTest {

    private final Handled handled = new Handled();

    @ParameterizedTest
    @EnumSource(names = {"EAGER", "CONSUMER"})
    void theCommitPassesMarkersAndAbortedRecords(Protocol protocol, Topic topic) throws Exception {
        topic.create(1);
        try (Producer<byte[], byte[]> producer = topic.broker.newProducer(Map.of("transactional.id", topic.name))) {
            producer.initTransactions();
            transact(producer, topic, producer::commitTransaction);
            transact(producer, topic, producer::abortTransaction);
            transact(producer, topic, producer::commitTransaction);
            topic.start(topic.consumer(protocol, Map.of("isolation.level", "read_committed")), handled::add);
            awaitEqual(9, () -> topic.committed(0));

            transact(producer, topic, producer::abortTransaction); // No poll returns a record for this one.
            awaitEqual(12, () -> topic.committed(0));
        }
        assertEquals(topic.ends(), topic.committed());
        assertEquals(List.of(0L, 1L, 6L, 7L), handled.sortedOffsets(0));
    }

    /** Takes three offsets: two records and a marker. */
    private static void transact(Producer<byte[], byte[]> producer, Topic topic, Runnable end) throws Exception {
        producer.beginTransaction();
        for (int i = 0; i < 2; i++) {
            producer.send(new ProducerRecord<>(topic.name, new byte[0])).get();
        }
        end.run();
    }

    @Test
    void theCommitPassesRecordsThatCompactionRemoved(Topic topic) throws Exception {
        topic.create(1, Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0", "segment.ms", "60000"));
        long anHourAgo = Instant.now().minus(Duration.ofHours(1)).toEpochMilli();
        topic.send("aaabbbbccc"
                .chars()
                .mapToObj(key -> new ProducerRecord<>(topic.name, 0, anHourAgo, new byte[] {(byte) key}, new byte[0]))
                .toList());
        topic.send(0, 1, i -> "d"); // An hour later, so it starts a segment and lets the first be cleaned.
        awaitCompaction(topic);
        Gate gate = new Gate();

        topic.start(topic.consumer(Protocol.CONSUMER), record -> {
            if (record.key().equals("b")) {
                gate.pass();
            }
            handled.add(record);
        });

        awaitEqual(3, handled::count);
        awaitEqual(6, () -> topic.committed(0));
        gate.open();
        awaitEqual(11, () -> topic.committed(0));
        assertEquals(List.of(2L, 6L, 9L, 10L), handled.sortedOffsets(0));
    }

    private static void awaitCompaction(Topic topic) {
        TopicPartition partition = new TopicPartition(topic.name, 0);
        Map<String, Object> properties = Map.of("bootstrap.servers", topic.broker.address(), "fetch.max.wait.ms", 50);
        try (Consumer<String, String> reader =
                new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
            reader.assign(List.of(partition));
            await().until(() -> {
                reader.seek(partition, 0);
                var records = reader.poll(Duration.ofSeconds(5)).records(partition);
                return !records.isEmpty() && records.get(0).offset() > 0;
            });
        }
    }
}
