package dev.sluice.kafka;

import static dev.sluice.kafka.Scene.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.ManualClock;
import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tries, the dead-letter hook and halted keys. */
class FailuresTest {

    @RegisterExtension
    final Scene scene = new Scene();

    private final Scene.Client client = scene.client;
    private final List<Long> tries = new CopyOnWriteArrayList<>();
    private final IOException failure = new IOException("on purpose");
    private volatile boolean broken = true;

    /** A record whose value is "bad" fails for as long as this test is broken. */
    private OrderedConsumer start(ConsumerBuilder<String, String> builder) {
        return scene.manage(builder.start(record -> {
            tries.add(record.offset());
            if (broken && record.value().equals("bad")) {
                throw failure;
            }
        }));
    }

    @Test
    void aRecordThatBacksOffKeepsItsKeyAndNoThreadAndWaitsTwiceAsLongEachTime() {
        ManualClock clock = new ManualClock();
        OrderedConsumer consumer = start(scene.builder()
                .concurrency(1)
                .backoff(Duration.ofSeconds(10), Duration.ofMinutes(1))
                .pool(pool -> pool.clock(clock)));
        client.send(0, 0, "a", "bad");
        client.send(0, 1, "a", "");
        client.send(0, 2, "b", "");
        eventually().until(() -> consumer.stats().handled() == 1);
        scene.awaitPolls();

        clock.advance(Duration.ofSeconds(7));
        assertEquals(List.of(0L, 2L), tries);
        clock.advance(Duration.ofSeconds(16));
        assertEquals(List.of(0L, 2L, 0L), tries);
        broken = false;
        clock.advance(Duration.ofSeconds(8));

        scene.awaitCommit(0, 3);
        assertEquals(List.of(0L, 2L, 0L, 0L, 1L), tries);
        assertEquals(2, consumer.stats().retries());
    }

    @Test
    void withNoHookTheKeyHaltsLoudlyAndIsNeverSkipped() {
        OrderedConsumer consumer = start(scene.builder().tries(3));
        client.send(0, 5, "a", "bad");
        client.send(0, 6, "a", "");
        eventually().until(() -> scene.logged("halted the key of t-0 at offset 5"));
        scene.awaitPolls();

        assertEquals(List.of(5L, 5L, 5L), tries);
        assertEquals(5, client.committed(0));
        assertEquals(1, consumer.stats().halted());
        assertTrue(scene.log.stream()
                .anyMatch(line -> line.getLevel().equals(Level.SEVERE) && line.getThrown() == failure));

        broken = false;
        assertEquals(1, consumer.retryHalted());
        scene.awaitCommit(0, 7);
        assertEquals(0, consumer.stats().halted());
    }

    @Test
    void aRecordIsDoneOnlyOnceTheDeadLetterHookHasSucceeded() {
        AtomicBoolean hookWorks = new AtomicBoolean();
        List<Throwable> causes = new CopyOnWriteArrayList<>();
        OrderedConsumer consumer = start(scene.builder().tries(2).deadLetter((record, cause) -> {
            causes.add(cause);
            if (!hookWorks.get()) {
                throw new IllegalStateException("no room");
            }
        }));
        client.send(0, 0, "a", "bad");
        client.send(0, 1, "a", "");
        eventually().until(() -> causes.size() > 5);

        assertEquals(List.of(0L, 0L), tries);
        scene.awaitCommit(0, 0);
        eventually().until(() -> consumer.stats().halted() == 1);
        hookWorks.set(true);

        scene.awaitCommit(0, 2);
        assertEquals(Set.of(failure), Set.copyOf(causes));
        assertEquals(1, consumer.stats().deadLettered());
        assertEquals(1, consumer.stats().handled());
    }

    @Test
    void aRecordThatCannotBeDeserializedReachesTheHookAsBytes() {
        List<String> dead = new CopyOnWriteArrayList<>();
        Deserializer<Integer> numbers = (topic, bytes) -> Integer.valueOf(new String(bytes, UTF_8));
        scene.manage(scene.builder(numbers)
                .tries(2)
                .deadLetter((record, cause) -> dead.add(new String(record.value(), UTF_8) + " "
                        + cause.getClass().getSimpleName()))
                .start(record -> tries.add(record.offset())));

        client.send(0, 0, "a", "seven");
        client.send(0, 1, "a", "7");

        scene.awaitCommit(0, 2);
        assertEquals(List.of("seven NumberFormatException"), dead);
        assertEquals(List.of(1L), tries);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fails", "is cancelled", "is null", "throws an Error"})
    void aStageThatDoesNotSucceedIsTriedAgainAheadOfItsKey(String how) {
        scene.manage(scene.builder().startAsync(record -> {
            tries.add(record.offset());
            CompletableFuture<Object> stage = new CompletableFuture<>();
            switch (tries.size() > 1 ? "succeeds" : how) {
                case "succeeds" -> stage.complete(null);
                case "fails" -> stage.completeExceptionally(failure);
                case "is cancelled" -> stage.cancel(true);
                case "is null" -> stage = null;
                case "throws an Error" -> throw new StackOverflowError();
                default -> throw new AssertionError(how);
            }
            return stage;
        }));

        client.send(0, 0, "a", "");
        client.send(0, 1, "a", "");

        scene.awaitCommit(0, 2);
        assertEquals(List.of(0L, 0L, 1L), tries);
    }

    @Test
    void aFatalErrorOfTheClientStopsTheConsumerAfterACommit() {
        OrderedConsumer consumer = start(scene.builder().commitInterval(Duration.ofHours(1)));
        KafkaException denied = new TopicAuthorizationException("denied");
        client.send(0, 0, "a", "");
        eventually().until(() -> consumer.stats().handled() == 1);

        client.inPoll(() -> {
            throw denied;
        });

        assertSame(
                denied,
                assertThrows(ExecutionException.class, consumer.termination()::get)
                        .getCause());
        assertEquals(1, client.committed(0));
        assertTrue(client.closed);
        assertTrue(scene.logged("has stopped"));
    }

    @Test
    void aPassingErrorOfTheClientDoesNot() {
        start(scene.builder());
        client.inPoll(() -> {
            throw new TimeoutException("slow");
        });

        client.send(0, 0, "a", "");

        scene.awaitCommit(0, 1);
    }

    @Test
    void aRecordThatIsCancelledThroughThePoolStopsTheConsumerAndIsNotCommitted() {
        OrderedConsumer consumer = start(scene.builder());
        Pool pool = Sluice.pools().stream()
                .filter(each -> each.name().equals("c"))
                .findAny()
                .orElseThrow();
        pool.pause();
        client.send(0, 4, "a", "");
        scene.awaitPolls();

        pool.cancelQueued(task -> true);
        pool.resume();

        assertThrows(ExecutionException.class, consumer.termination()::get);
        assertEquals(4, client.committed(0));
    }

    @Test
    void aStageThatPassesItsRunLimitKeepsItsKeyUntilItEnds() {
        ManualClock clock = new ManualClock();
        CompletableFuture<Object> slow = new CompletableFuture<>();
        scene.manage(scene.builder()
                .pool(pool -> pool.clock(clock).deadlines(Deadlines.none().withRun(Duration.ofSeconds(1))))
                .startAsync(record -> {
                    tries.add(record.offset());
                    return tries.size() == 1 ? slow : CompletableFuture.completedFuture(null);
                }));
        client.send(0, 0, "a", "");
        client.send(0, 1, "a", "");
        eventually().until(() -> !tries.isEmpty());

        clock.advance(Duration.ofMinutes(1));
        assertEquals(List.of(0L), tries);
        slow.complete(null);

        eventually().until(() -> {
            clock.advance(Duration.ofMillis(1));
            return client.committed(0) == 2;
        });
        assertEquals(List.of(0L, 0L, 1L), tries);
    }

    @Test
    void aDecoratorThatFailsATryAndItsTimerOnlyDelaysTheRecord() {
        AtomicInteger runs = new AtomicInteger();
        start(scene.builder()
                .pool(pool -> pool.decorator(task -> () -> {
                    if (runs.incrementAndGet() <= 2) {
                        throw new IllegalStateException("no context");
                    }
                    task.run();
                })));

        client.send(0, 0, "a", "");
        client.send(0, 1, "a", "");

        scene.awaitCommit(0, 2);
        assertEquals(List.of(0L, 1L), tries);
    }

    @Test
    void aHookThatBlocksHoldsUpOnlyItsOwnKey() {
        CountDownLatch stored = new CountDownLatch(1);
        OrderedConsumer consumer =
                start(scene.builder().concurrency(1).tries(1).deadLetter((record, cause) -> stored.await()));
        client.send(0, 0, "a", "bad");
        client.send(0, 1, "a", "");
        client.send(0, 2, "b", "");

        eventually().until(() -> consumer.stats().handled() == 1);

        assertEquals(List.of(0L, 2L), tries);
        stored.countDown();
        scene.awaitCommit(0, 3);
    }
}
