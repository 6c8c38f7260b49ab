package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.DAYS;

import dev.sluice.api.Pool;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import org.openjdk.jmh.annotations.Benchmark;

/** Submit and cancel behind a backlog, whose length is the setting, until the slots are free again. */
public class Cancelling extends Workload {

    @Override
    ExecutorService createPool() throws Exception {
        ExecutorService stalled = contender.create(Shape.roomy(workers, setting + tasks));
        CountDownLatch never = new CountDownLatch(1);
        for (int i = 0; i < workers + setting; i++) {
            var unused = stalled.submit(() -> never.await(1, DAYS));
        }
        return stalled;
    }

    /** The JDK's pool purges once a batch, which is far cheaper than removing each task. */
    @Benchmark
    public void submitAndCancel() {
        for (int i = 0; i < tasks; i++) {
            checkState(pool.submit(emptyTasks.callable(i)).cancel(false));
        }
        if (!(pool instanceof Pool)) {
            ((ThreadPoolExecutor) pool).purge();
        }
    }
}
