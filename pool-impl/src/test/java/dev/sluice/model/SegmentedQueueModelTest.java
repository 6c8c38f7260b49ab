package dev.sluice.model;

import com.google.common.base.Splitter;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.queue.SegmentedQueue;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Every interleaving of calls on a {@link SlotQueue} gives results that a plain deque gives in some order. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
public class SegmentedQueueModelTest {

    private static final int FIRST_CAPACITY = 2;
    private static final int IDS = 16;

    /** Shows what is queued, and whether the slots that were freed are accounted for. Size is exact only at rest. */
    private static final String AUDIT = "size, offer 14, poll, poll, poll, offer 15, size";

    /** The real queue, in segments of two slots. An indexed element is offered at most once, as a future is. */
    public static final class Actual {

        private static final class Item extends IndexedElement {
            final int id;

            Item(int id) {
                this.id = id;
            }
        }

        private final SegmentedQueue<Item> queue = new SegmentedQueue<>(FIRST_CAPACITY, 2, new ModelPlatform());
        private final Item[] items = IntStream.range(0, IDS).mapToObj(Item::new).toArray(Item[]::new);

        public boolean offer(int id) {
            return queue.offer(items[id]);
        }

        public Integer poll() {
            return idOf(queue.poll(null));
        }

        public Integer peek() {
            return idOf(queue.peek());
        }

        public boolean remove(int id) {
            return queue.remove(items[id]);
        }

        public void resize(int capacity) {
            queue.resize(capacity);
        }

        public long size() {
            return queue.size();
        }

        private static Integer idOf(Item item) {
            return item == null ? null : item.id;
        }
    }

    /** What the calls mean when they come one at a time. */
    public static final class Expected {

        private final Deque<Integer> ids = new ArrayDeque<>();
        private int capacity = FIRST_CAPACITY;

        public boolean offer(int id) {
            return ids.size() < capacity && ids.add(id);
        }

        public Integer poll() {
            return ids.poll();
        }

        public Integer peek() {
            return ids.peek();
        }

        public boolean remove(int id) {
            return ids.remove(id);
        }

        public void resize(int newCapacity) {
            capacity = newCapacity;
        }

        public long size() {
            return ids.size();
        }
    }

    @Test
    void offersAndPollsCrossSegmentsAtCapacity() {
        check(
                300,
                scenario("offer 0", "offer 1, offer 2, poll", "offer 3, poll, peek"),
                scenario("offer 0, offer 1", "poll, offer 2", "poll, offer 3", "remove 1"));
    }

    @Test
    void offerNeverLandsOnTheStrengthOfAnOldCapacity() {
        check(200, scenario("offer 0", "offer 1", "resize 0, poll, peek"));
    }

    @Test
    void offerIsNotRejectedByAnOldSizeAndANewCapacity() {
        check(200, scenario("offer 0, offer 1, poll", "offer 2", "poll, resize 1"));
    }

    /** The resize makes a hole of the first slot, so the segments hold: a hole and 0; 1 and 2; 3 and 4; 5 and 6. */
    @Test
    void consumersCrossTheGapThatRemovalsLeave() {
        String filled = "resize 7, offer 0, offer 1, offer 2, offer 3, offer 4, offer 5, offer 6, ";
        check(
                200,
                scenario(filled + "remove 2, remove 3", "remove 4, offer 7", "poll, poll, poll"),
                scenario(filled + "remove 3, remove 4, poll, poll", "remove 2, peek", "poll, poll"),
                scenario(filled + "remove 4, remove 5", "remove 6, remove 3", "offer 7, remove 2, poll"));
    }

    @Test
    void randomCallsAreLinearizable() {
        Random random = new Random(1);
        check(100, IntStream.range(0, 20).mapToObj(i -> randomScenario(random)).toArray(ExecutionScenario[]::new));
    }

    private static void check(int interleavings, ExecutionScenario... scenarios) {
        ModelCheckingOptions options =
                ModelChecker.options(Actual.class, interleavings).sequentialSpecification(Expected.class);
        Arrays.stream(scenarios).forEach(options::addCustomScenario);
        options.check(Actual.class);
    }

    private static ExecutionScenario randomScenario(Random random) {
        List<Integer> offered = new ArrayList<>();
        String before = "resize " + (1 + random.nextInt(4)) + ", " + randomCalls(random, 7, offered);
        return scenario(before, randomCalls(random, 3, offered), randomCalls(random, 3, offered));
    }

    private static String randomCalls(Random random, int count, List<Integer> offered) {
        StringJoiner calls = new StringJoiner(", ");
        for (int i = 0; i < count; i++) {
            int next = offered.size();
            calls.add(
                    switch (random.nextInt(9)) {
                        case 0, 1 -> "poll";
                        case 2, 3 -> "remove " + Math.max(0, next - 1 - random.nextInt(2));
                        case 4 -> "peek";
                        case 5 -> "resize " + random.nextInt(4);
                        default -> {
                            offered.add(next);
                            yield "offer " + next;
                        }
                    });
        }
        return calls.toString();
    }

    /** The calls {@code before}, then those of all {@code threads} at once, and then the audit. */
    private static ExecutionScenario scenario(String before, String... threads) {
        return new ExecutionScenario(
                calls(before),
                Arrays.stream(threads).map(SegmentedQueueModelTest::calls).toList(),
                calls(AUDIT),
                null);
    }

    private static List<Actor> calls(String text) {
        return Splitter.on(", ")
                .splitToStream(text)
                .map(SegmentedQueueModelTest::call)
                .toList();
    }

    private static Actor call(String text) {
        List<String> words = Splitter.on(' ').splitToList(text);
        Method method = Arrays.stream(Actual.class.getMethods())
                .filter(candidate -> candidate.getName().equals(words.get(0)))
                .findFirst()
                .orElseThrow();
        return new Actor(method, words.stream().skip(1).map(Integer::valueOf).toList());
    }
}
