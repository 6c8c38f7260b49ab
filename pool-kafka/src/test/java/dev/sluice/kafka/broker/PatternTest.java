package dev.sluice.kafka.broker;

import static dev.sluice.kafka.broker.Patience.await;
import static dev.sluice.kafka.broker.Patience.awaitEqual;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.kafka.OrderedConsumer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnBroker
class PatternTest {

    @ParameterizedTest
    @EnumSource
    void aPatternConsumesTheTopicsThatMatchNowOrLater(Protocol protocol, Topic topic) throws Exception {
        String early = topic.name + ".in.early";
        String late = topic.name + ".in.late";
        createWithOneRecord(topic, topic.name + ".out");
        createWithOneRecord(topic, early);
        Set<String> seen = ConcurrentHashMap.newKeySet();

        OrderedConsumer consumer = topic.start(
                topic.consumer(protocol, Map.of("metadata.max.age.ms", 300))
                        .topics(Pattern.compile(topic.name + "\\.in\\..*")),
                record -> seen.add(record.topic()));

        await().untilAsserted(() -> assertEquals(Set.of(early), seen));
        createWithOneRecord(topic, late);
        await().untilAsserted(() -> assertEquals(Set.of(early, late), seen));
        awaitEqual(2, () -> consumer.stats().partitions());
    }

    private static void createWithOneRecord(Topic topic, String name) throws Exception {
        topic.broker.createTopic(name, 1, Map.of());
        topic.send(List.of(new ProducerRecord<>(name, new byte[0])));
    }
}
