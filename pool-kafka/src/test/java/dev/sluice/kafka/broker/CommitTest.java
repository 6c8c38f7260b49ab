package dev.sluice.kafka.broker;

import static dev.sluice.kafka.broker.Handled.range;
import static dev.sluice.kafka.broker.Patience.await;
import static dev.sluice.kafka.broker.Patience.awaitEqual;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.kafka.ConsumerBuilder;
import dev.sluice.kafka.OrderedConsumer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnBroker
class CommitTest {

    private final Gate gate = new Gate();
    private final Handled handled = new Handled();

    @ParameterizedTest
    @EnumSource(names = {"EAGER", "CONSUMER"})
    void onlyTheFinishedPrefixIsCommitted(Protocol protocol, Topic topic) throws Exception {
        topic.create(2);
        topic.send(0, 20, i -> "key-" + i);
        topic.start(topic.consumer(protocol), record -> {
            if (record.offset() == 7) {
                gate.pass();
            }
            handled.add(record);
        });
        awaitEqual(19, handled::count);

        topic.send(1, 1, i -> "witness"); // Its commit is made after the nineteen were handled.
        await().untilAsserted(() -> assertEquals(List.of(7L, 1L), topic.committed()));

        gate.open();
        awaitEqual(20, () -> topic.committed(0));
    }

    @ParameterizedTest
    @EnumSource
    void aGracefulCloseLeavesTheNextConsumerNoDuplicate(Protocol protocol, Topic topic) throws Exception {
        topic.create(1);
        topic.send(0, 100, i -> "key-" + i % 10);
        ConsumerBuilder<String, String> builder =
                topic.consumer(protocol).commitInterval(Duration.ofHours(1)).gracePeriod(Duration.ofMinutes(1));
        OrderedConsumer first = topic.start(builder, record -> {
            if (record.offset() == 20 || record.offset() > 50) {
                gate.pass();
            }
            handled.add(record);
        });
        gate.awaitArrivals(10);
        awaitEqual(53, () -> first.stats().inFlight());

        first.shutdown();
        awaitEqual(13, () -> first.stats().inFlight()); // Ten at the gate, and 30, 40 and 50 behind 20.
        gate.open();
        first.close();
        assertEquals(60, topic.committed(0));

        OrderedConsumer second = topic.start(builder, handled::add);
        await().until(() -> handled.count() >= 100);
        second.close();
        assertEquals(range(0, 100), handled.sortedOffsets(0));
    }
}
