package dev.sluice.internal.queue;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.internal.wait.ScriptedPlatform;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the queue does only for speed. Its model test checks what it does for correctness. */
class SegmentedQueueTest {

    private static final int CAPACITY = 10_000;

    private final ScriptedPlatform platform = new ScriptedPlatform();
    private final SegmentedQueue<Object> queue =
            new SegmentedQueue<>(CAPACITY, SegmentedQueue.LONGEST_SEGMENT, platform);

    @Test
    void aProducerThatLosesItsSlotSpinsOnceAndNeverParks() {
        platform.duringSpin = nanos -> fill(100);
        queue.offer("loser", position -> position > 0 || queue.offer("winner"));

        assertEquals("winner", queue.peek());
        assertEquals(1, platform.spins.size());
        assertEquals(List.of(), platform.parks);
    }

    @Test
    void aProducerThatHasCaughtUpLetsConsumersFreeABatch() {
        fill(CAPACITY);
        assertFalse(queue.offer("no room"));
        assertEquals(List.of(), platform.spins);

        queue.poll(null);
        assertTrue(queue.offer("fits"));
        assertEquals(1, platform.spins.size());
        assertEquals(List.of(), platform.parks);
    }

    @Test
    void aPollFetchesTheNextBatchOfFuturesOnce() {
        List<Fetched> elements = Stream.generate(Fetched::new).limit(20).toList();
        elements.forEach(queue::offer);
        assertSame(elements.get(0), queue.poll(null));
        queue.poll(null);

        assertEquals(1, elements.get(2).fetches);
        assertEquals(1, elements.get(16).fetches);
        assertEquals(0, elements.get(17).fetches);
    }

    private void fill(int count) {
        for (int i = 0; i < count; i++) {
            assertTrue(queue.offer(i));
        }
    }

    private static final class Fetched extends IndexedElement {
        int fetches;

        @Override
        protected void prefetch() {
            fetches++;
        }
    }
}
