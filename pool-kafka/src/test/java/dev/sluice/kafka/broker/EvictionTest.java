package dev.sluice.kafka.broker;

import static dev.sluice.kafka.broker.Patience.await;
import static dev.sluice.kafka.broker.Patience.awaitEqual;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.google.common.collect.Iterables;
import dev.sluice.kafka.OrderedConsumer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.junit.jupiter.api.Test;

/** Under the consumer protocol, the client's own thread can learn of an eviction at any point in an assignment. */
@OnBroker
class EvictionTest {

    private final Gate gate = new Gate();

    /** The client then adds the partition, and takes it away again without telling its listener. */
    @Test
    void aConsumerRejoinsIfItIsEvictedWhileAnAssignmentAwaitsItsPoll(Topic topic) throws Exception {
        topic.create(1);
        AtomicBoolean stall = new AtomicBoolean();
        OrderedConsumer consumer = topic.start(
                topic.consumer(Protocol.CONSUMER).client(properties -> new KafkaConsumer<>(properties) {
                    @Override
                    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
                        if (stall.get()) {
                            passGate();
                        }
                        return super.poll(timeout);
                    }
                }),
                record -> {});
        awaitEqual(1, () -> consumer.stats().partitions());
        stall.set(true);
        gate.awaitArrivals(1);

        topic.broker
                .admin()
                .createPartitions(Map.of(topic.name, NewPartitions.increaseTo(2)))
                .all()
                .get();
        awaitEqual(
                2,
                () -> Iterables.getOnlyElement(topic.group().members())
                        .assignment()
                        .topicPartitions()
                        .size());
        awaitHeartbeats();
        evict(topic);
        awaitHeartbeats();
        gate.open();

        awaitConsuming(topic, consumer);
    }

    /** The client then asks for the committed offsets as a member that the broker does not know. */
    @Test
    void aConsumerRejoinsIfItIsEvictedBeforeItHasItsOffsets(Topic topic) throws Exception {
        topic.create(1);
        OrderedConsumer consumer = topic.start(
                topic.consumer(Protocol.CONSUMER).client(properties -> new KafkaConsumer<>(properties) {
                    @Override
                    public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
                        super.subscribe(topics, stallingWhenAssigned(listener));
                    }
                }),
                record -> {});
        gate.awaitArrivals(1);

        evict(topic);
        gate.open();

        awaitConsuming(topic, consumer);
    }

    private ConsumerRebalanceListener stallingWhenAssigned(ConsumerRebalanceListener listener) {
        return new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                listener.onPartitionsAssigned(partitions);
                if (!partitions.isEmpty()) {
                    passGate();
                }
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                listener.onPartitionsRevoked(partitions);
            }

            @Override
            public void onPartitionsLost(Collection<TopicPartition> partitions) {
                listener.onPartitionsLost(partitions);
            }
        };
    }

    private void passGate() {
        try {
            gate.pass();
        } catch (InterruptedException interrupted) {
            throw new InterruptException(interrupted);
        }
    }

    private static void evict(Topic topic) throws Exception {
        var everyMember = new RemoveMembersFromConsumerGroupOptions();
        topic.broker
                .admin()
                .removeMembersFromConsumerGroup(topic.name, everyMember)
                .all()
                .get();
    }

    /** Nothing shows what the client's thread has heard. If this is too short, the test only misses its race. */
    private static void awaitHeartbeats() throws InterruptedException {
        Thread.sleep(1_000);
    }

    private static void awaitConsuming(Topic topic, OrderedConsumer consumer) throws Exception {
        topic.send(0, 1, i -> "key");
        await().until(() -> consumer.termination().isDone() || topic.committed(0) == 1);
        assertFalse(consumer.termination().isDone(), "it stopped");
    }
}
