package dev.sluice.benchmarks;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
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
    final TaskMix countingTasks = new TaskMix(countingTask);
    final TaskMix emptyTasks = new TaskMix(() -> {});

    ExecutorService createPool() throws Exception {
        return contender.create(Shape.roomy(workers, submitters * tasks));
    }

    @Setup
    public void start() throws Exception {
        Prelude.run(contender);
        pool = createPool();
    }

    /** Not at {@code Level.Trial}, where JMH makes the other submitters sleep for a second. */
    @TearDown(Level.Iteration)
    public void stopAfterLast(IterationParams iteration) throws InterruptedException {
        if (iteration.getType() == IterationType.MEASUREMENT && ++measured == iteration.getCount()) {
            stop();
        }
    }

    void stop() throws InterruptedException {
        Adapters.stop(pool);
    }

    /** Executes this workload's number of empty tasks, and waits until they have run. */
    void executeAll() {
        long total = countingTask.expect(tasks);
        for (int i = 0; i < tasks; i++) {
            pool.execute(countingTasks.runnable(i));
        }
        countingTask.await(total);
    }

    static int sum(List<? extends Future<Integer>> futures) throws Exception {
        int sum = 0;
        for (Future<Integer> future : futures) {
            sum += future.get();
        }
        return sum;
    }
}
