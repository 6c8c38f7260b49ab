package dev.sluice.benchmarks.kafka;

import java.util.stream.IntStream;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.support.TopicPartitionOffset;

/** spring-kafka, with a consumer and a thread for each partition. It commits after each poll's records. */
final class SpringConsumer {

    private SpringConsumer() {}

    static AutoCloseable start(Setup setup) {
        // Subscribers would join one by one, and the run would time their rebalances.
        ContainerProperties properties = new ContainerProperties(IntStream.range(0, Topic.PARTITIONS)
                .mapToObj(partition -> new TopicPartitionOffset(setup.topic(), partition))
                .toArray(TopicPartitionOffset[]::new));
        properties.setSyncCommits(false);
        // A batch listener spares it the container's work for each record.
        BatchMessageListener<String, byte[]> listener =
                records -> records.forEach(record -> setup.handler().handle(record.value()));
        properties.setMessageListener(listener);
        ConcurrentMessageListenerContainer<String, byte[]> container = new ConcurrentMessageListenerContainer<>(
                new DefaultKafkaConsumerFactory<String, byte[]>(setup.clientProperties()), properties);
        container.setConcurrency(Topic.PARTITIONS);
        container.start();
        return container::stop;
    }
}
