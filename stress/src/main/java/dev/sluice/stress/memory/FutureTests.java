package dev.sluice.stress.memory;

import com.google.common.util.concurrent.Futures;
import dev.sluice.api.PoolStats;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IIII_Result;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZI_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A pool's own future: its plain fields for the outcome, the slot and the worker that watches it. */
public final class FutureTests {
    private FutureTests() {}

    /** What a task did happens before {@code get} returns, whether that parked or not. A lost wake-up is a timeout. */
    @JCStressTest
    @Outcome(id = "1, 1", expect = Expect.ACCEPTABLE, desc = "The result and the side effect")
    @State
    public static class GetSeesTask {
        private final ThreadlessPool lent = new ThreadlessPool(0, 1);
        private final SpinBarrier barrier = new SpinBarrier();
        private int data;
        private final Future<Integer> future = lent.pool.submit(() -> {
            barrier.cross();
            data = 1;
            return 1;
        });

        @Actor
        public void worker() {
            lent.work();
        }

        @Actor
        public void caller(II_Result result) {
            barrier.cross();
            result.r1 = Objects.requireNonNullElse(Futures.getUnchecked(future), 0);
            result.r2 = data;
        }
    }

    /** A caller that has its result sees the task counted, and its worker free. */
    @JCStressTest
    @Outcome(id = "true, 1", expect = Expect.ACCEPTABLE, desc = "There is room, and the task is counted")
    @State
    public static class ResultFreesWorker {
        private final ThreadlessPool lent = new ThreadlessPool(0, 0);
        private final SpinBarrier barrier = new SpinBarrier();
        private final Future<?> future = lent.pool.submit(barrier::cross);

        @Actor
        public void worker() {
            lent.work();
        }

        @Actor
        public void caller(ZI_Result result) {
            barrier.cross();
            SpinBarrier.spinUntil(future::isDone);
            Futures.getUnchecked(future);
            result.r2 = (int) lent.executor.getCompletedTaskCount();
            result.r1 = lent.pool.tryExecute(() -> {});
        }
    }

    /** A submitter notes that the pool is full just as its task ends. The note must not outlive the task. */
    @JCStressTest
    @Outcome(id = "true", expect = Expect.ACCEPTABLE, desc = "There is room")
    @State
    public static class FullIsForgotten {
        private final ThreadlessPool lent = new ThreadlessPool(0, 0);
        private final SpinBarrier barrier = new SpinBarrier();
        private final Future<?> future = lent.pool.submit(barrier::cross);

        @Actor
        public void worker() {
            lent.work();
        }

        @Actor
        public void caller(Z_Result result) {
            barrier.cross();
            for (int i = 0; i < 32 && !result.r1; i++) {
                result.r1 = lent.pool.tryExecute(() -> {});
            }
            Futures.getUnchecked(future);
            result.r1 = result.r1 || lent.pool.tryExecute(() -> {});
        }
    }

    /** A future's note of its slot is published with it: whoever finds it in the queue can free that slot. */
    @JCStressTest
    @Outcome(id = "0, 1", expect = Expect.ACCEPTABLE, desc = "Out of the queue, and counted")
    @State
    public static class CancelFindsSlot {
        private final ThreadlessPool lent = new ThreadlessPool(1, 1);
        private final SpinBarrier barrier = new SpinBarrier();

        @Actor
        public void submitter() {
            lent.pool.prestartCoreThread();
            barrier.cross();
            var unused = lent.pool.submit(() -> {}); // The other actor finds it in the queue.
        }

        @Actor
        public void canceller() {
            BlockingQueue<Runnable> queue = lent.executor.getQueue();
            barrier.cross();
            SpinBarrier.spinUntil(() -> queue.peek() instanceof Future<?> queued && queued.cancel(false));
        }

        @Arbiter
        public void count(II_Result result) {
            result.r1 = lent.executor.getQueue().size();
            result.r2 = (int) lent.pool.stats().cancelled();
        }
    }

    /** A cancel reads the note of the slot while the worker takes the future and clears that note. */
    @JCStressTest
    @Outcome(id = "0, 1, 0, 1", expect = Expect.ACCEPTABLE, desc = "Completed")
    @Outcome(
            id = {"1, 0, 1, 0", "1, 0, 1, 1"},
            expect = Expect.ACCEPTABLE,
            desc = "Cancelled, queued or running")
    @State
    public static class CancelBesideWorker {
        private final Contest contest = new Contest();

        @Actor
        public void worker() {
            contest.work();
        }

        @Actor
        public void canceller(IIII_Result result) {
            result.r1 = contest.enter().cancel(false) ? 1 : 0;
        }

        @Arbiter
        public void count(IIII_Result result) {
            contest.count(result);
        }
    }

    /** A caller runs the future itself, and races the worker for the plain field that says whom to report to. */
    @JCStressTest
    @Outcome(
            id = {"0, 1, 0, 1", "0, 0, 1, 1"},
            expect = Expect.ACCEPTABLE,
            desc = "It ran once and has one ending")
    @State
    public static class RunBesideWorker {
        private final Contest contest = new Contest();

        @Actor
        public void worker() {
            contest.work();
        }

        @Actor
        public void runner() {
            ((Runnable) contest.enter()).run();
        }

        @Arbiter
        public void count(IIII_Result result) {
            contest.count(result);
        }
    }

    /** A queued future that a worker is about to take. */
    private static final class Contest {
        private final ThreadlessPool lent = new ThreadlessPool(0, 2);
        private final SpinBarrier barrier = new SpinBarrier();
        private final AtomicInteger runs = new AtomicInteger();
        private final Future<?> future;

        Contest() {
            lent.pool.execute(barrier::cross);
            future = lent.pool.submit(runs::incrementAndGet);
        }

        void work() {
            lent.work();
        }

        Future<?> enter() {
            barrier.cross();
            return future;
        }

        void count(IIII_Result result) {
            PoolStats stats = lent.pool.stats();
            result.r2 = (int) stats.completed() - 1; // Less the task that held the worker at the barrier.
            result.r3 = (int) stats.cancelled();
            result.r4 = runs.get();
        }
    }
}
