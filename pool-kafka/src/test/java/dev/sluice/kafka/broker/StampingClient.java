package dev.sluice.kafka.broker;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Stamps each record with how often its partition has been assigned, which tells a redelivery from a disorder. */
final class StampingClient extends KafkaConsumer<byte[], byte[]> {

    private static final String HEADER = "assignment";

    private final Multiset<TopicPartition> assignments = HashMultiset.create();

    StampingClient(Map<String, Object> properties) {
        super(properties);
    }

    static int assignmentOf(ConsumerRecord<?, ?> record) {
        return Ints.fromByteArray(record.headers().lastHeader(HEADER).value());
    }

    @Override
    public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
        super.subscribe(topics, new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                assignments.addAll(partitions);
                listener.onPartitionsAssigned(partitions);
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                listener.onPartitionsRevoked(partitions);
            }

            @Override
            public void onPartitionsLost(Collection<TopicPartition> partitions) {
                listener.onPartitionsLost(partitions);
            }
        });
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        ConsumerRecords<byte[], byte[]> records = super.poll(timeout);
        for (TopicPartition partition : records.partitions()) {
            byte[] stamp = Ints.toByteArray(assignments.count(partition));
            records.records(partition).forEach(record -> record.headers().add(HEADER, stamp));
        }
        return records;
    }
}
