package dev.sluice.stress.memory;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.SluiceQueue;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.IntStream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IIII_Result;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** {@code SluiceQueue}: publication, waking, and the opaque hints of head, tail and freed slots. */
public final class QueueTests {
    /** The lengths of the first two segments. If they change, these tests still hold but cross no boundary. */
    private static final int FIRST = 32;

    private static final int SECOND = 64;

    private QueueTests() {}

    /** A queue that has had the numbers below {@code offered}, and has given up those below {@code polled}. */
    private static SluiceQueue<Integer> used(int offered, int polled) {
        SluiceQueue<Integer> queue = SluiceQueue.unbounded();
        IntStream.range(0, offered).forEach(queue::add);
        queue.drainTo(new ArrayList<>(), polled);
        return queue;
    }

    private static int next(Queue<Integer> queue) {
        return Objects.requireNonNullElse(queue.poll(), -1);
    }

    /** What a producer did before its offer happens before what a consumer does after taking that element. */
    @JCStressTest
    @Outcome(
            id = {"-1", "1"},
            expect = Expect.ACCEPTABLE,
            desc = "Not there yet, or there with its data")
    @State
    public static class OfferPublishes {
        private final SluiceQueue<int[]> queue = new SluiceQueue<>(1);
        private final int[] box = new int[1];

        @Actor
        public void producer() {
            box[0] = 1;
            queue.add(box);
        }

        @Actor
        public void consumer(I_Result result) {
            int[] taken = queue.poll();
            result.r1 = taken == null ? -1 : taken[0];
        }
    }

    /** Each side waits for the other, spinning on a racy budget or parked. A lost wake-up is a timeout. */
    @JCStressTest
    @Outcome(id = "1, 1", expect = Expect.ACCEPTABLE, desc = "Both were handed over with their data")
    @State
    public static class PutAndTakeWakeEachOther {
        private final SluiceQueue<int[]> queue = new SluiceQueue<>(1);
        private final int[] first = new int[1];
        private final int[] second = new int[1];

        @Actor
        public void producer() {
            first[0] = 1;
            Uninterruptibles.putUninterruptibly(queue, first);
            second[0] = 1;
            Uninterruptibles.putUninterruptibly(queue, second);
        }

        @Actor
        public void consumer(II_Result result) {
            result.r1 = Uninterruptibles.takeUninterruptibly(queue)[0];
            result.r2 = Uninterruptibles.takeUninterruptibly(queue)[0];
        }
    }

    /** A tail hint that is stale, or moves backwards, leaves no gap and overwrites nothing at a segment's end. */
    @JCStressTest
    @Outcome(
            id = {"1, 2, 3, 3", "1, 3, 2, 3", "3, 1, 2, 3"},
            expect = Expect.ACCEPTABLE,
            desc = "All three, with each producer's in order")
    @State
    public static class TailHint {
        private final SluiceQueue<Integer> queue = used(FIRST - 2, FIRST - 2);
        private final SpinBarrier barrier = new SpinBarrier();

        @Actor
        public void one() {
            barrier.cross();
            queue.add(1);
            queue.add(2);
        }

        @Actor
        public void other() {
            barrier.cross();
            queue.add(3);
        }

        @Arbiter
        public void drain(IIII_Result result) {
            result.r4 = queue.size();
            result.r1 = next(queue);
            result.r2 = next(queue);
            result.r3 = next(queue);
        }
    }

    /** A head hint, written by a poll or by the sweep of a hole, never makes a consumer skip or repeat an element. */
    @JCStressTest
    @Outcome(
            id = {"29, 31, 32, 0", "29, 32, 31, 0", "31, 32, 29, 0"},
            expect = Expect.ACCEPTABLE,
            desc = "Each once, in order")
    @State
    public static class HeadHint {
        private final SluiceQueue<Integer> queue = used(FIRST + 1, FIRST - 3);
        private final SpinBarrier barrier = new SpinBarrier();

        public HeadHint() {
            queue.remove(FIRST - 2);
        }

        @Actor
        public void one(IIII_Result result) {
            barrier.cross();
            result.r1 = next(queue);
            result.r2 = next(queue);
        }

        @Actor
        public void other(IIII_Result result) {
            barrier.cross();
            result.r3 = next(queue);
        }

        @Arbiter
        public void left(IIII_Result result) {
            result.r4 = queue.size();
        }
    }

    /** The size is worked out from the hints, which must not be seen ahead of the slots that they stand for. */
    @JCStressTest
    @Outcome(id = "7", expect = Expect.ACCEPTABLE, desc = "What was counted can be taken")
    @State
    public static class HintFollowsSlot {
        private final SluiceQueue<Integer> queue = new SluiceQueue<>(1);
        private final SpinBarrier barrier = new SpinBarrier();

        @Actor
        public void producer() {
            barrier.cross();
            queue.add(7);
        }

        @Actor
        public void consumer(I_Result result) {
            barrier.cross();
            SpinBarrier.spinUntil(() -> queue.size() == 1);
            result.r1 = next(queue);
        }
    }

    /** Producers share a cached count of freed slots. One freed slot admits exactly one of them. */
    @JCStressTest
    @Outcome(
            id = {"true, false", "false, true"},
            expect = Expect.ACCEPTABLE,
            desc = "One got the slot")
    @State
    public static class FreedHint {
        private final SluiceQueue<Integer> queue = new SluiceQueue<>(1);
        private final SpinBarrier barrier = new SpinBarrier();

        public FreedHint() {
            queue.add(0);
        }

        @Actor
        public void freesAndOffers(ZZ_Result result) {
            barrier.cross();
            queue.remove();
            result.r1 = queue.offer(1);
        }

        @Actor
        public void offers(ZZ_Result result) {
            barrier.cross();
            result.r2 = queue.offer(2);
        }
    }

    /** A consumer clears a segment's plain link backwards, while a remover reads it to unlink that segment. */
    @JCStressTest
    @Outcome(id = "96, 1, 97", expect = Expect.ACCEPTABLE, desc = "The elements beyond the holes are all there")
    @State
    public static class UnlinkBesideConsumer {
        private static final int END = FIRST + SECOND;

        private final SluiceQueue<Integer> queue = used(END + 2, FIRST - 1);
        private final SpinBarrier barrier = new SpinBarrier();
        private final Iterator<Integer> atLastOfSegment;

        public UnlinkBesideConsumer() {
            queue.removeIf(element -> element < END - 1);
            atLastOfSegment = queue.iterator();
            atLastOfSegment.next();
        }

        @Actor
        public void remover() {
            barrier.cross();
            atLastOfSegment.remove();
        }

        @Actor
        public void consumer(III_Result result) {
            barrier.cross();
            int first = next(queue);
            result.r1 = first == END - 1 ? next(queue) : first;
        }

        @Arbiter
        public void left(III_Result result) {
            result.r2 = queue.size();
            result.r3 = next(queue);
        }
    }
}
