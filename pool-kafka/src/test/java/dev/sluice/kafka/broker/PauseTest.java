package dev.sluice.kafka.broker;

import static dev.sluice.kafka.broker.Handled.range;
import static dev.sluice.kafka.broker.Patience.await;
import static dev.sluice.kafka.broker.Patience.awaitEqual;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import dev.sluice.kafka.OrderedConsumer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnBroker
class PauseTest {

    private static final Duration MAX_POLL_INTERVAL = Duration.ofSeconds(5);

    /** Kafka's default for {@code fetch.max.wait.ms}. */
    private static final Duration IDLE_FETCH = Duration.ofMillis(500);

    @ParameterizedTest
    @EnumSource(names = {"COOPERATIVE", "CONSUMER"})
    void aBlockedHandlerPausesItsPartitionAndKeepsTheMembership(Protocol protocol, Topic topic) throws Exception {
        topic.create(1);
        topic.send(0, 500, i -> "key");
        Gate gate = new Gate();
        Handled handled = new Handled();
        Map<String, Integer> properties =
                Map.of("max.poll.interval.ms", (int) MAX_POLL_INTERVAL.toMillis(), "max.poll.records", 50);
        OrderedConsumer consumer =
                topic.start(topic.consumer(protocol, properties).maxAhead(100), record -> {
                    gate.pass();
                    handled.add(record);
                });
        gate.awaitArrivals(1);
        Instant pastTheInterval = Instant.now().plus(MAX_POLL_INTERVAL).plusSeconds(1);
        String member = onlyMember(topic);

        awaitEqual(1, () -> consumer.stats().pausedPartitions());
        awaitEqual(500, () -> consumer.stats().lag());
        for (int lag : List.of(600, 700)) {
            topic.send(0, 100, i -> "key");
            awaitEqual(lag, () -> consumer.stats().lag());
        }
        await().until(() -> Instant.now().isAfter(pastTheInterval));
        assertEquals(member, onlyMember(topic));
        long inFlight = consumer.stats().inFlight();
        assertTrue(inFlight >= 100 && inFlight < 150, inFlight + " in flight, not maxAhead and less than a poll more");

        gate.open();
        awaitEqual(700, () -> topic.committed(0));
        awaitEqual(0, () -> consumer.stats().lag());
        assertEquals(range(0, 700), handled.offsets(record -> true));
    }

    private static String onlyMember(Topic topic) throws Exception {
        return Iterables.getOnlyElement(topic.group().members()).consumerId();
    }

    /**
     * The client has one fetch in flight to a broker. One that is sent during a pause asks only for the idle partition, so
     * the broker holds it, and the resumed partition waits. Here that befalls every second record.
     */
    @ParameterizedTest
    @EnumSource(names = {"EAGER", "CONSUMER"})
    void aPausedPartitionResumesPromptlyBesideAnIdleOne(Protocol protocol, Topic topic) throws Exception {
        int records = 24;
        topic.create(2);
        for (int i = 0; i < records; i++) {
            topic.send(0, 1, unused -> "key"); // A batch each, and so a fetch each.
        }
        List<Long> starts = new CopyOnWriteArrayList<>();

        topic.start(
                topic.consumer(protocol, Map.of("max.partition.fetch.bytes", 1)).maxAhead(1), record -> {
                    starts.add(System.nanoTime());
                    Thread.sleep(30); // The work, during which the client sends that fetch.
                });

        awaitEqual(records, starts::size);
        // A busy machine slows some stretches, but held fetches slow all of them.
        Duration fastest = Duration.ofNanos(IntStream.range(4, records)
                .mapToLong(i -> starts.get(i) - starts.get(i - 4))
                .min()
                .orElseThrow());
        assertTrue(fastest.compareTo(IDLE_FETCH) < 0, "the fastest four records took " + fastest);
    }
}
