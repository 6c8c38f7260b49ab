package dev.sluice.benchmarks;

import java.util.concurrent.ExecutorService;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * The parameters that every workload takes, and the pool that it runs on. A benchmark method returns only once its
 * tasks have finished.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and then calls start.
public abstract class Workload {

    @Param("SLUICE")
    public Contender contender;

    @Param("1")
    public int submitters;

    @Param("2")
    public int workers;

    /** Tasks per call of the benchmark method. */
    @Param("1000")
    public int tasks;

    /** The workload's own setting, if it has one. */
    @Param("0")
    public int setting;

    private int measured;
    ExecutorService pool;
    final CountingTask countingTask = new CountingTask();

    ExecutorService createPool() throws Exception {
        return contender.create(Shape.roomy(workers, submitters * tasks));
    }

    @Setup
    public void start() throws Exception {
        pool = createPool();
    }

    /** Not at {@code Level.Trial}, where JMH makes the other submitters sleep for a second. */
    @TearDown(Level.Iteration)
    public void stopAfterLast(IterationParams iteration) throws InterruptedException {
        if (iteration.getType() == IterationType.MEASUREMENT && ++measured == iteration.getCount()) {
            Adapters.stop(pool);
        }
    }

    /** Executes {@code task}, which must count its run, this workload's number of times. */
    void executeAll(Runnable task) {
        long total = countingTask.expect(tasks);
        for (int i = 0; i < tasks; i++) {
            pool.execute(task);
        }
        countingTask.await(total);
    }
}
