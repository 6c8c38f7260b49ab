package dev.sluice.benchmarks;

import dev.sluice.api.Pool;
import dev.sluice.api.TaskGroup;
import java.util.concurrent.Semaphore;
import org.openjdk.jmh.annotations.Benchmark;

/** A batch of empty tasks, with as many in flight as the setting says. The peers are bounded by a semaphore. */
public class Batch extends Workload {

    @Benchmark
    public void forkAndJoin() throws Exception {
        if (pool instanceof Pool own) {
            try (TaskGroup group = own.group(setting)) {
                for (int i = 0; i < tasks; i++) {
                    group.fork(() -> {});
                }
                group.join();
            }
            return;
        }
        Semaphore room = new Semaphore(setting);
        Runnable task = room::release;
        for (int i = 0; i < tasks; i++) {
            room.acquire();
            pool.execute(task);
        }
        room.acquire(setting);
    }
}
