package dev.sluice.stress.memory;

import dev.sluice.api.TaskGroup;
import java.util.concurrent.ExecutionException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** A group stops its members while they are starting. */
public final class GroupTests {
    private GroupTests() {}

    /** A cancel comes just as a task starts. The task sees the cancel, or the cancel sees the task. */
    @JCStressTest
    @Outcome(id = "0", expect = Expect.ACCEPTABLE, desc = "It never ran")
    @Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "It ran, and was interrupted")
    @State
    public static class CancelBesideStart {
        private final ThreadlessPool lent = new ThreadlessPool(0, 1);
        private final SpinBarrier barrier = new SpinBarrier();
        private final TaskGroup group = lent.pool.group(1);
        private volatile boolean cancelled;

        @Actor
        public void canceller() {
            barrier.cross();
            group.cancel();
            cancelled = true;
        }

        @Actor
        public void worker(I_Result result) {
            lent.pool.execute(barrier::cross);
            try {
                group.fork(() -> {
                    SpinBarrier.spinUntil(() -> cancelled);
                    result.r1 = Thread.interrupted() ? 1 : 2;
                });
            } catch (InterruptedException | ExecutionException e) {
                throw new AssertionError(e);
            }
            lent.work();
            lent.pool.shutdown();
        }
    }
}
