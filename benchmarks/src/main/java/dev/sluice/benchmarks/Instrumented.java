package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.metrics.TaskContext;
import io.micrometer.context.ContextExecutorService;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;

/** Tasks of up to 300 ns, with two Micrometer timers, a thread-local that is carried over, and a limit on their run. */
public class Instrumented extends Workload {

    private static final Duration RUN_LIMIT = Duration.ofSeconds(30);
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private final TaskMix mix = new TaskMix(kind -> {
        Runnable work = RealWork.computingNanos(300L * kind / (TaskMix.CLASSES - 1));
        return () -> {
            checkState(TENANT.get() != null, "the context was not carried");
            work.run();
        };
    });

    /** Interrupts a peer's task that overruns. */
    private @Nullable ScheduledExecutorService alarms;

    @Override
    ExecutorService createPool() throws Exception {
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
        if (contender == Contender.SLUICE) {
            return Meters.withTimers(Sluice.builder("bench")
                    .threads(workers)
                    .decorator(TaskContext.registered())
                    .deadlines(Deadlines.running(RUN_LIMIT))
                    .build());
        }
        alarms = (ScheduledExecutorService) Contender.JDK_SCHEDULED.create(Shape.roomy(1, 0));
        return ContextExecutorService.wrap(
                Meters.withTimers(super.createPool()),
                ContextSnapshotFactory.builder().clearMissing(true).build());
    }

    @Override
    void stop() throws InterruptedException {
        super.stop();
        if (alarms != null) {
            alarms.shutdownNow();
        }
    }

    @Benchmark
    public int submitThenGet() throws Exception {
        TENANT.set("acme");
        List<Future<Integer>> futures = new ArrayList<>(tasks);
        for (int i = 0; i < tasks; i++) {
            futures.add(pool.submit(alarms == null ? mix.callable(i) : limited(mix.callable(i), alarms)));
        }
        return sum(futures);
    }

    private static Callable<Integer> limited(Callable<Integer> task, ScheduledExecutorService alarms) {
        return () -> {
            Future<?> alarm = alarms.schedule(Thread.currentThread()::interrupt, RUN_LIMIT.toNanos(), NANOSECONDS);
            try {
                return task.call();
            } finally {
                alarm.cancel(false);
            }
        };
    }
}
