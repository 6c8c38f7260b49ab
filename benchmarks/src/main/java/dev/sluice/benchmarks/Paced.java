package dev.sluice.benchmarks;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;

/** Tasks that arrive on a fixed schedule, as many a second as the setting says. */
public class Paced extends Workload {

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** A service at a low rate has long since been compiled, so each pool's waking is run hot first. */
    @Override
    ExecutorService createPool() throws Exception {
        ExecutorService warm = super.createPool();
        for (int i = 0; i < 15_000; i++) {
            warm.execute(countingTask);
            countingTask.expect(1);
            long start = System.nanoTime();
            while (System.nanoTime() - start < 40_000) {
                Thread.onSpinWait();
            }
        }
        return warm;
    }

    /** The submitter spins between arrivals to keep them even, so only its time inside {@code execute} is charged. */
    @Benchmark
    public void cpuPerTask() {
        long total = countingTask.expect(tasks);
        long cpu = -cpuOfOtherThreads();
        long start = System.nanoTime();
        for (int i = 0; i < tasks; i++) {
            long now = spinUntilDue(start, i);
            pool.execute(countingTasks.runnable(i));
            cpu += System.nanoTime() - now;
        }
        countingTask.await(total);
        Readings.report((cpu + cpuOfOtherThreads()) / 1e3 / tasks);
    }

    /** Like {@link #cpuPerTask}, for a submitter that waits for each result. If that makes it late, it does not pause. */
    @Benchmark
    public void cpuPerSubmitAndGet() throws Exception {
        long cpu = -cpuOfOtherThreads();
        long start = System.nanoTime();
        for (int i = 0; i < tasks; i++) {
            spinUntilDue(start, i);
            cpu -= THREADS.getCurrentThreadCpuTime();
            pool.submit(emptyTasks.callable(i)).get();
            cpu += THREADS.getCurrentThreadCpuTime();
        }
        Readings.report((cpu + cpuOfOtherThreads()) / 1e3 / tasks);
    }

    /** Each task computes for half the time that the machine has for it. */
    @Benchmark
    public void p99ToStart() throws InterruptedException {
        Runnable work = RealWork.computingNanos(Runtime.getRuntime().availableProcessors() * 500_000_000L / setting);
        long[] waits = new long[tasks];
        CountDownLatch done = new CountDownLatch(tasks);
        long start = System.nanoTime();
        for (int i = 0; i < tasks; i++) {
            LockSupport.parkNanos(dueAt(i) - (System.nanoTime() - start));
            int index = i;
            long submitted = System.nanoTime();
            pool.execute(() -> {
                waits[index] = System.nanoTime() - submitted;
                work.run();
                done.countDown();
            });
        }
        done.await();
        Readings.reportP99(waits);
    }

    /** Returns the time. */
    private long spinUntilDue(long start, int task) {
        long now = System.nanoTime();
        while (now - start < dueAt(task)) {
            now = System.nanoTime();
        }
        return now;
    }

    private long dueAt(int task) {
        return task * 1_000_000_000L / setting;
    }

    @SuppressWarnings("deprecation") // Java 17 has no threadId().
    private static long cpuOfOtherThreads() {
        long self = Thread.currentThread().getId();
        return Arrays.stream(THREADS.getAllThreadIds())
                .filter(id -> id != self)
                .map(THREADS::getThreadCpuTime)
                .sum();
    }
}
