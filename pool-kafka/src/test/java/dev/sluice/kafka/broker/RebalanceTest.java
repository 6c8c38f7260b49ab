package dev.sluice.kafka.broker;

import static dev.sluice.kafka.broker.Handled.range;
import static dev.sluice.kafka.broker.Patience.await;
import static dev.sluice.kafka.broker.Patience.awaitEqual;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.kafka.ConsumerBuilder;
import dev.sluice.kafka.OrderedConsumer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test starts with two partitions of five records with one key, and a second consumer takes one of them. */
@OnBroker
class RebalanceTest {

    private final Gate firstGate = new Gate();
    private final Handled byFirst = new Handled();

    @ParameterizedTest
    @EnumSource
    void aRebalanceDropsQueuedRecordsAndCommitsTheRunningOnes(Protocol protocol, Topic topic) throws Exception {
        ConsumerBuilder<String, String> builder = topic.consumer(protocol)
                .commitInterval(Duration.ofHours(1)) // So only the rebalance commits.
                .gracePeriod(Duration.ofMinutes(1));
        OrderedConsumer first = startFirst(topic, builder);
        Handled bySecond = new Handled();

        OrderedConsumer second = topic.start(builder, bySecond::add);

        awaitEqual(protocol == Protocol.EAGER ? 2 : 6, () -> first.stats().inFlight());
        await().during(Duration.ofMillis(500)).until(() -> second.stats().partitions() == 0);
        firstGate.open();
        await().until(() -> byFirst.count() + bySecond.count() >= 10 && bySecond.count() >= 4);
        int moved = bySecond.sortedOffsets(0).isEmpty() ? 1 : 0;
        assertEquals(1, topic.committed(moved));
        assertEquals(List.of(0L), byFirst.sortedOffsets(moved));
        assertEquals(range(1, 5), bySecond.sortedOffsets(moved));
        assertEquals(range(0, 5), byFirst.sortedOffsets(1 - moved));
    }

    @ParameterizedTest
    @EnumSource
    void aRecordThatOutlastsTheGracePeriodIsNotCommittedByItsLateResult(Protocol protocol, Topic topic)
            throws Exception {
        ConsumerBuilder<String, String> builder = topic.consumer(protocol).gracePeriod(Duration.ofMillis(100));
        OrderedConsumer first = startFirst(topic, builder);
        Gate secondGate = new Gate();
        Handled bySecond = new Handled();
        AtomicInteger taken = new AtomicInteger();
        topic.start(builder, record -> {
            taken.set(record.partition());
            secondGate.pass();
            bySecond.add(record);
        });
        secondGate.awaitArrivals(1);
        int moved = taken.get();
        int kept = 1 - moved;

        firstGate.open();
        awaitEqual(0, () -> first.stats().inFlight());
        topic.send(kept, 1, i -> "witness"); // Its commit is made after the late result.
        awaitEqual(6, () -> topic.committed(kept));
        assertEquals(List.of(0L), byFirst.sortedOffsets(moved));
        assertEquals(0, topic.committed(moved));

        secondGate.open();
        awaitEqual(5, () -> topic.committed(moved));
        assertEquals(range(0, 5), bySecond.sortedOffsets(moved));
    }

    /** Returns once each partition has one record running and four queued. */
    private OrderedConsumer startFirst(Topic topic, ConsumerBuilder<String, String> builder) throws Exception {
        topic.create(2);
        topic.send(0, 5, i -> "left");
        topic.send(1, 5, i -> "right");
        OrderedConsumer first = topic.start(builder, record -> {
            firstGate.pass();
            byFirst.add(record);
        });
        firstGate.awaitArrivals(2);
        awaitEqual(10, () -> first.stats().inFlight());
        return first;
    }
}
