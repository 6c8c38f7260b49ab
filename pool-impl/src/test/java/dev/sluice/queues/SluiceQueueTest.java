package dev.sluice.queues;

import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.SluiceQueue;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Waiting;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Guava's suite leaves out: capacity, blocking, hand-off, memory, and iterating while the queue changes. */
class SluiceQueueTest {

    private final ClockProbe clock = new ClockProbe();

    private <E> SluiceQueue<E> queue(int capacity) {
        return Internals.queue(capacity, 4, clock);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 33, 1000, 1025})
    void capacityIsExact(int capacity) {
        SluiceQueue<Integer> queue = new SluiceQueue<>(capacity);
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < capacity; i++) {
                assertEquals(capacity - i, queue.remainingCapacity());
                assertTrue(queue.offer(i));
            }
            assertFalse(queue.offer(-1));
            List<Integer> drained = new ArrayList<>();
            assertEquals(capacity, queue.drainTo(drained));
            assertEquals(IntStream.range(0, capacity).boxed().toList(), drained);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 8})
    void behavesAsAnArrayQueueDoesUnderRandomCalls(int segment) {
        Random random = new Random(segment);
        BlockingQueue<Integer> expected = new ArrayBlockingQueue<>(24);
        BlockingQueue<Integer> actual = Internals.queue(24, segment, clock);
        for (int step = 0; step < 30_000; step++) {
            int call = random.nextInt(20);
            Integer recent = step - random.nextInt(40);
            if (call < 8) {
                assertEquals(expected.offer(step), actual.offer(step));
            } else if (call < 9) {
                assertEquals(expected.poll(), actual.poll());
            } else if (call < 10) {
                assertEquals(expected.peek(), actual.peek());
            } else if (call < 11) {
                assertEquals(expected.removeIf(e -> e > recent), actual.removeIf(e -> e > recent));
            } else {
                assertEquals(expected.remove(recent), actual.remove(recent));
            }
            assertEquals(expected.size(), actual.size());
            assertArrayEquals(expected.toArray(), actual.toArray());
        }
    }

    @Test
    void takeWaitsForAnElementAndPutForRoom() throws Exception {
        SluiceQueue<String> queue = queue(1);
        Future<String> taker = inBackground(queue::take);
        clock.awaitParked(1);
        queue.put("a");
        assertEquals("a", taker.get());

        queue.put("b");
        Future<Boolean> putter = inBackground(() -> queue.offer("c", 1, DAYS));
        clock.awaitParked(1);
        assertTrue(queue.remove("b"));
        assertTrue(putter.get());
        assertEquals(List.of("c"), List.copyOf(queue));
    }

    @Test
    void everyBlockedProducerGetsInWhenThereIsRoomForAll() throws Exception {
        SluiceQueue<Integer> queue = queue(5);
        IntStream.range(0, 5).forEach(queue::add);
        List<FutureTask<Boolean>> producers = IntStream.range(0, 5)
                .mapToObj(i -> inBackground(() -> queue.offer(i, 1, DAYS)))
                .toList();
        clock.awaitParked(5);

        assertEquals(5, queue.drainTo(new ArrayList<>(), 5));

        for (Future<Boolean> producer : producers) {
            assertTrue(producer.get());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void timedCallsEndWhenTheTimeIsUp(int capacity) throws Exception {
        SluiceQueue<String> queue = queue(capacity);
        Future<String> poll = inBackground(() -> queue.poll(5, SECONDS));
        clock.awaitParked(1);
        clock.advance(Duration.ofSeconds(5));
        assertNull(poll.get());

        assertEquals(capacity == 1, queue.offer("a"));
        Future<Boolean> offer = inBackground(() -> queue.offer("b", 5, SECONDS));
        clock.awaitParked(1);
        clock.advance(Duration.ofSeconds(5));
        assertFalse(offer.get());
    }

    @Test
    void aWaiterWhoseTimeIsUpStillTakesWhatIsThere() throws Exception {
        SluiceQueue<String> queue = queue(5);
        Future<String> timed = inBackground(() -> queue.poll(1, SECONDS));
        clock.awaitParked(1);
        Future<String> newer = inBackground(queue::take);
        clock.awaitParked(2);
        clock.holdWakeUps();
        queue.add("a");

        clock.advance(Duration.ofSeconds(1));

        assertEquals("a", timed.get());
        newer.cancel(true);
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MIN_VALUE, -1, 0})
    void aTimeoutThatIsNotPositiveDoesNotWait(long timeout) throws Exception {
        SluiceQueue<String> queue = queue(1);
        assertNull(queue.poll(timeout, DAYS));
        assertTrue(queue.offer("a", timeout, DAYS));
        assertFalse(queue.offer("b", timeout, DAYS));
        assertEquals(0, clock.parks());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anInterruptEndsAWaitAndLeavesNoTrace(int capacity) throws Exception {
        SluiceQueue<String> queue = queue(capacity);
        CompletableFuture<Boolean> flagAfterwards = new CompletableFuture<>();
        Future<?> taker = inBackground(() -> {
            assertThrows(InterruptedException.class, queue::take);
            return flagAfterwards.complete(Thread.interrupted());
        });
        clock.awaitParked(1);

        taker.cancel(true);

        assertFalse(flagAfterwards.get());
        assertEquals(capacity == 1, queue.offer("a"));
        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, () -> queue.put("b"));
    }

    @Test
    void withNoCapacityAnElementNeedsAConsumer() throws Exception {
        SluiceQueue<String> queue = queue(0);
        assertFalse(queue.offer("nobody waits"));

        Future<String> taker = inBackground(queue::take);
        clock.awaitParked(1);
        assertTrue(queue.offer("a"));
        assertFalse(queue.offer("one consumer takes one element"));
        assertEquals("a", taker.get());

        Future<Boolean> putter = inBackground(() -> queue.offer("b", 1, DAYS));
        clock.awaitParked(1);
        assertTrue(queue.isEmpty());
        assertEquals("b", queue.take());
        assertTrue(putter.get());
    }

    @Test
    void anIteratorOutlivesTheSegmentsThatItWasIn() {
        SluiceQueue<Integer> queue = queue(100);
        IntStream.range(0, 40).forEach(queue::add);
        Iterator<Integer> iterator = queue.iterator();
        assertEquals(0, iterator.next());

        queue.drainTo(new ArrayList<>(), 10);
        queue.removeIf(element -> element > 10 && element < 38);
        iterator.remove();

        List<Integer> rest = new ArrayList<>();
        iterator.forEachRemaining(rest::add);
        assertEquals(List.of(1, 10, 38, 39), rest);
        assertEquals(3, queue.size());
    }

    @Test
    void anElementThatHasLeftIsNotKept() {
        SluiceQueue<Object> queue = new SluiceQueue<>(10);
        queue.add(new Object());
        queue.add(new Object());

        WeakReference<Object> polled = new WeakReference<>(queue.poll());
        WeakReference<Object> removed = new WeakReference<>(queue.peek());
        queue.removeIf(element -> true);

        awaitCollected(polled);
        awaitCollected(removed);
        assertTrue(queue.isEmpty());
    }

    @Test
    void badArgumentsAreRejected() {
        SluiceQueue<String> queue = SluiceQueue.unbounded();
        assertMentions(assertThrows(IllegalArgumentException.class, () -> new SluiceQueue<>(-1)), "capacity is -1");
        assertThrows(NullPointerException.class, () -> queue.put(null));
        assertThrows(IllegalArgumentException.class, () -> queue.drainTo(queue));
        queue.add("a");
        assertEquals(0, queue.drainTo(new ArrayList<>(), 0));
        assertEquals(Integer.MAX_VALUE, queue.remainingCapacity());
    }

    @Test
    void aPollTakesTheElementOfAWaitingPutWithNoCapacity() throws Exception {
        SluiceQueue<String> handOff = new SluiceQueue<>(0);
        Waiting first = Waiting.in(() -> handOff.put("a"));
        Waiting second = Waiting.in(() -> handOff.put("b"));

        assertEquals(Set.of("a", "b"), Set.of(handOff.poll(), handOff.poll(0, SECONDS)));
        first.result().get();
        second.result().get();
        assertNull(handOff.poll());
        assertFalse(handOff.offer("c"));
    }
}
