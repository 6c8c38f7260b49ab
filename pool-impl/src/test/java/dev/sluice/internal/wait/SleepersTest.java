package dev.sluice.internal.wait;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The seat is a short cut, which loses nobody and spoils neither order's purpose. */
class SleepersTest {

    @Test
    void oldestFirstIsAPlainQueue() {
        Sleepers<Object> sleepers = new Sleepers<>(false);
        Deque<Object> expected = new ArrayDeque<>();
        Random random = new Random(1);
        for (int step = 0; step < 10_000; step++) {
            int choice = random.nextInt(5);
            if (choice < 2) {
                expected.add(new Object());
                sleepers.add(expected.getLast());
            } else if (choice < 4 || expected.isEmpty()) {
                assertEquals(expected.poll(), sleepers.poll());
            } else {
                Object leaver = List.copyOf(expected).get(random.nextInt(expected.size()));
                expected.remove(leaver);
                sleepers.remove(leaver, random.nextBoolean());
            }
            assertEquals(List.copyOf(expected), sleepers.toList());
            assertEquals(expected.isEmpty(), sleepers.isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void newestFirstWakesNoMoreThreadsThanTheLoadNeeds(int needed) {
        Sleepers<Integer> sleepers = new Sleepers<>(true);
        IntStream.range(0, 20).forEach(sleepers::add);
        List<Integer> awake = new ArrayList<>();
        Set<Integer> everWoken = new HashSet<>();
        Random random = new Random(needed);
        for (int step = 0; step < 1_000; step++) {
            if (awake.isEmpty() || (awake.size() < needed && random.nextBoolean())) {
                awake.add(sleepers.poll());
                everWoken.addAll(awake);
            } else {
                sleepers.add(awake.remove(random.nextInt(awake.size())));
            }
        }
        assertEquals(needed, everWoken.size());
    }

    @Test
    void anEmptySeatHidesNobody() {
        Sleepers<String> sleepers = new Sleepers<>(true);
        sleepers.add("seated");
        sleepers.add("standing");
        sleepers.remove("seated", false);

        assertFalse(sleepers.isEmpty());
        assertEquals("standing", sleepers.poll());
        assertNull(sleepers.poll());
        assertTrue(sleepers.isEmpty());
    }
}
