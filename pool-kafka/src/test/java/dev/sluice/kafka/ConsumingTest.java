package dev.sluice.kafka;

import static dev.sluice.kafka.Scene.eventually;
import static dev.sluice.kafka.Scene.partition;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keys, commits and flow control. */
class ConsumingTest {

    @RegisterExtension
    final Scene scene = new Scene();

    private final Scene.Client client = scene.client;
    private final CountDownLatch release = new CountDownLatch(1);
    private final List<Long> handled = new CopyOnWriteArrayList<>();

    /** A record whose value is "hold" waits for the release. */
    private OrderedConsumer start(ConsumerBuilder<String, String> builder) {
        return scene.manage(builder.start(record -> {
            if ("hold".equals(record.value())) {
                release.await();
            }
            handled.add(record.offset());
        }));
    }

    @Test
    void itCommitsOnlyTheFinishedPrefixAcrossGaps() {
        start(scene.builder());
        client.send(0, 3, "a", "");
        client.send(0, 10, "b", "hold");
        client.send(0, 11, "b", "");
        client.send(0, 20, "c", "");
        eventually().until(() -> handled.size() == 2);
        client.skipTo(0, 25);
        scene.awaitPolls();

        scene.awaitCommit(0, 10);
        assertEquals(Set.of(3L, 20L), Set.copyOf(handled));
        release.countDown();

        scene.awaitCommit(0, 25);
        assertEquals(List.of(10L, 11L), handled.subList(2, 4));
        assertEquals(1, client.callers.size());
    }

    @Test
    void keysThatDecodeAlikeAreDifferentIfTheirBytesAre() {
        start(scene.builder());
        client.sendBytes(0, 0, new byte[] {(byte) 0xfe}, "hold");
        client.sendBytes(0, 1, new byte[] {(byte) 0xfe}, "");
        client.sendBytes(0, 2, new byte[] {(byte) 0xff}, "");

        eventually().until(() -> !handled.isEmpty());

        assertEquals(List.of(2L), handled);
        release.countDown();
    }

    @Test
    void recordsWithNoKeyHaveNoOrderButAnEmptyKeyIsAKey() {
        start(scene.builder());
        client.send(0, 0, null, "hold");
        client.send(0, 1, "", "hold");
        client.send(0, 2, "", "");
        client.send(0, 3, null, null);

        eventually().until(() -> !handled.isEmpty());

        assertEquals(List.of(3L), handled);
        release.countDown();
    }

    @Test
    void aPartitionIsPausedWhileItIsTooFarAheadAndTheOthersGoOn() {
        OrderedConsumer consumer = start(scene.builder().maxAhead(10));
        IntStream.range(0, 50).forEach(i -> client.send(0, i, "key" + i, i == 0 ? "hold" : ""));
        IntStream.range(0, 50).forEach(i -> client.send(1, i, "other" + i, ""));

        scene.awaitCommit(1, 50);
        eventually().until(() -> consumer.stats().lag() == 50);

        assertEquals(Set.of(partition(0)), client.paused);
        assertEquals(50 + 9, consumer.stats().handled());
        assertEquals(1, consumer.stats().pausedPartitions());
        release.countDown();
        scene.awaitCommit(0, 50);
    }

    @Test
    void largeRecordsPauseAPartitionAtItsShareOfTheBytes() {
        OrderedConsumer consumer = start(scene.builder().maxBufferedBytes(2 * 3_000));
        client.send(0, 0, "a", "hold");
        IntStream.range(1, 50).forEach(i -> client.send(0, i, "a", "x".repeat(1_000)));

        scene.awaitPolls();

        assertEquals(3, consumer.stats().inFlight());
        release.countDown();
        scene.awaitCommit(0, 50);
    }

    @Test
    void aCommitThatFailsIsSentAgain() {
        client.commitFailures.addAll(List.of(new TimeoutException("away"), new TimeoutException("away")));
        start(scene.builder());

        client.send(0, 0, "a", "");

        scene.awaitCommit(0, 1);
        assertTrue(scene.logged("could not commit"));
    }

    @Test
    void thousandsOfStagesAreInFlightOnAFewThreads() {
        Queue<CompletableFuture<Void>> stages = new ConcurrentLinkedQueue<>();
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        OrderedConsumer consumer = scene.manage(scene.builder()
                .concurrency(5_000)
                .pool(pool -> pool.maxThreads(2))
                .startAsync(record -> {
                    CompletableFuture<Void> stage = new CompletableFuture<>();
                    threads.add(Thread.currentThread());
                    stages.add(stage);
                    return stage;
                }));
        IntStream.range(0, 3_001).forEach(i -> client.send(0, i, "key" + i % 3_000, ""));
        eventually().until(() -> consumer.stats().inFlight() == 3_001 && stages.size() == 3_000);
        assertEquals(0, client.committed(0));

        eventually().until(() -> {
            stages.forEach(stage -> stage.complete(null));
            return client.committed(0) == 3_001;
        });

        assertTrue(threads.size() <= 2);
    }

    @Test
    void aDeserializerIsNeverCalledTwiceAtOnce() {
        AtomicInteger inside = new AtomicInteger();
        Deserializer<Integer> counting = (topic, bytes) -> {
            int callers = inside.incrementAndGet();
            LockSupport.parkNanos(200_000); // Time for another worker to come in.
            inside.decrementAndGet();
            return callers;
        };
        Set<Integer> seen = ConcurrentHashMap.newKeySet();
        scene.manage(scene.builder(counting).start(record -> seen.add(record.value())));

        IntStream.range(0, 500).forEach(i -> client.send(0, i, "key" + i, ""));

        scene.awaitCommit(0, 500);
        assertEquals(Set.of(1), seen);
    }

    @Test
    void itsMetersShowItsCountsUntilItCloses() {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        OrderedConsumer consumer = start(scene.builder());
        new ConsumerMetrics(consumer).bindTo(registry);
        client.send(0, 0, "a", "hold");
        client.send(0, 1, "a", "");
        client.send(0, 2, "b", "");

        eventually()
                .until(() -> registry.get("sluice.consumer.lag")
                                .tag("name", "c")
                                .gauge()
                                .value()
                        == 3);

        eventually()
                .until(() -> registry.get("sluice.consumer.handled")
                                .functionCounter()
                                .count()
                        == 1);
        assertEquals(2, registry.get("sluice.consumer.in.flight").gauge().value());
        assertEquals(2, registry.get("sluice.consumer.partitions").gauge().value());
        release.countDown();
        consumer.close();
        assertEquals(List.of(), registry.getMeters());
    }
}
