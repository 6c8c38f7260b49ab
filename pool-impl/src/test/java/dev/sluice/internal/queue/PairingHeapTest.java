package dev.sluice.internal.queue;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PairingHeapTest {

    private record Entry(int item, int rank) {}

    @ParameterizedTest
    @ValueSource(longs = {0, Long.MAX_VALUE - 5})
    void theFirstIsTheEarliestOfTheLowestRankWhateverWasPutOrRemoved(long lowestRank) {
        Random random = new Random(1);
        PairingHeap<Integer> heap = new PairingHeap<>();
        List<PairingHeap.Node<Integer>> nodes =
                IntStream.range(0, 60).mapToObj(PairingHeap.Node::new).toList();
        List<Entry> expected = new ArrayList<>();

        for (int step = 0; step < 20_000; step++) {
            int item = random.nextInt(3) == 0 && heap.first() != null ? heap.first() : random.nextInt(nodes.size());
            expected.removeIf(entry -> entry.item == item);
            if (random.nextBoolean()) {
                nodes.get(item).leave();
            } else {
                int rank = random.nextInt(10);
                heap.put(nodes.get(item), lowestRank + rank);
                expected.add(new Entry(item, rank));
            }
            expected.sort(Comparator.comparingInt(Entry::rank));
            assertEquals(expected.isEmpty() ? null : expected.get(0).item, heap.first());
        }
    }
}
