package dev.sluice.stress.memory;

import dev.sluice.api.PoolListener;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.I_Result;

/** A submitter against a worker: the wake-up and retirement handshakes, enqueue times, and the worker's own counts. */
public final class WorkerTests {
    private WorkerTests() {}

    /**
     * A task comes just as the worker parks. It must wake the worker, or the test times out; and it must see
     * what its submitter wrote, and its enqueue time, which is a plain write beside its slot.
     */
    @JCStressTest
    @Outcome(id = "1, 1", expect = Expect.ACCEPTABLE, desc = "It ran, and saw the data and its stamp")
    @State
    public static class SubmitWakesAndPublishes implements PoolListener {
        private final ThreadlessPool lent = new ThreadlessPool(1, 1);
        private final SpinBarrier barrier = new SpinBarrier();
        private int data;
        private long lastWait;

        @Actor
        public void submitter(II_Result result) {
            barrier.cross();
            data = 1;
            lent.pool.execute(() -> {
                result.r1 = data;
                result.r2 = lastWait == UNKNOWN_WAIT ? 0 : 1;
                lent.pool.shutdown();
            });
        }

        @Actor
        public void worker() {
            lent.pool.addListener(this);
            lent.pool.execute(barrier::cross);
            lent.work();
        }

        @Override
        public boolean timesTasks() {
            return true;
        }

        @Override
        public void taskStarted(Object task, long waitedNanos) {
            lastWait = waitedNanos;
        }
    }

    /** A task comes just as the only worker retires. The worker stays for it, or the submitter starts another. */
    @JCStressTest
    @Outcome(
            id = {"1, 1", "1, 2"},
            expect = Expect.ACCEPTABLE,
            desc = "It ran once, on the first or a second worker")
    @State
    public static class SubmitBesideRetirement {
        private final ThreadlessPool lent = new ThreadlessPool(0, 1);
        private final SpinBarrier barrier = new SpinBarrier();
        private int runs;

        @Actor
        public void submitter() {
            barrier.cross();
            lent.pool.execute(() -> runs++);
        }

        @Actor
        public void worker() {
            lent.pool.execute(barrier::cross);
            lent.work();
        }

        @Arbiter
        public void successor(II_Result result) {
            lent.work();
            result.r1 = runs;
            result.r2 = (int) lent.pool.stats().threadsStarted();
        }
    }

    /** A worker counts with a store, not an atomic add: whoever sees a task counted sees what it wrote. */
    @JCStressTest
    @Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "The count came with the data")
    @State
    public static class CountPublishes {
        private final ThreadlessPool lent = new ThreadlessPool(0, 1);
        private final SpinBarrier barrier = new SpinBarrier();
        private int data;

        @Actor
        public void worker() {
            lent.pool.execute(() -> {
                barrier.cross();
                data = 1;
            });
            lent.work();
        }

        @Actor
        public void observer(I_Result result) {
            barrier.cross();
            SpinBarrier.spinUntil(() -> lent.executor.getCompletedTaskCount() == 1);
            result.r1 = data;
        }
    }

    /** A worker notes its start with an opaque store, after it has the task. The pool is not idle in between. */
    @JCStressTest
    @Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "Idle only after the task, and with its data")
    @State
    public static class IdleFollowsTask {
        private final ThreadlessPool lent = new ThreadlessPool(0, 1);
        private final SpinBarrier barrier = new SpinBarrier();
        private int data;

        @Actor
        public void worker() {
            lent.pool.execute(() -> data = 1);
            barrier.cross();
            lent.work();
        }

        @Actor
        public void observer(I_Result result) {
            barrier.cross();
            SpinBarrier.spinUntil(this::isIdle);
            result.r1 = data;
        }

        private boolean isIdle() {
            try {
                return lent.pool.awaitIdle(Duration.ZERO);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }
}
