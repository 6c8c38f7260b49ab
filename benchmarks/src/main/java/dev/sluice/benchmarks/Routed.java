package dev.sluice.benchmarks;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.openjdk.jmh.annotations.Benchmark;

/** A flood that is dealt out in turn among several ways into one pool. */
@SuppressWarnings("NullAway.Init")
public abstract class Routed extends Workload {

    private Executor[] routes;

    abstract List<Executor> routes(ExecutorService on);

    ExecutorService createBase() throws Exception {
        return super.createPool();
    }

    @Override
    final ExecutorService createPool() throws Exception {
        ExecutorService base = createBase();
        routes = routes(base).toArray(new Executor[0]);
        return base;
    }

    @Benchmark
    public void flood() {
        long total = countingTask.expect(tasks);
        for (int i = 0, route = 0; i < tasks; i++, route = route + 1 == routes.length ? 0 : route + 1) {
            routes[route].execute(countingTasks.runnable(i));
        }
        countingTask.await(total);
    }
}
