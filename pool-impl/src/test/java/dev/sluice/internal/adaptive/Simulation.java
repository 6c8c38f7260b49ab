package dev.sluice.internal.adaptive;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.PoolConfig;
import dev.sluice.api.internal.PoolConfigBuilder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;

/**
 * Executors under {@link Regulator}s that share one dependency, in simulated time. One seed always gives one run. The
 * running tasks share the dependency equally, so they all make progress at the same rate. Times are in seconds.
 */
final class Simulation {

    private static final double SAMPLE = Regulator.SAMPLE_NANOS / 1e9;

    private static final long CLOCK_SKEW_NANOS = 20_000_000;

    /** The first limit, which is given so that a run is the same on any machine. */
    static final int START = 4;

    static final PoolConfig ADAPTIVE = new PoolConfigBuilder().adaptive().build();

    /** @param doneAt the {@link #progress} at which it ends */
    private record Task(Executor owner, double doneAt, boolean succeeds) {}

    /** What one executor did in one {@link #run}. */
    static final class Result {
        double seconds;
        long succeeded;
        int rejected;
        double limitSeconds;
        int lowestLimit = Integer.MAX_VALUE;
        int highestLimit;
        final List<Double> waits = new ArrayList<>();

        double throughput() {
            return succeeded / seconds;
        }

        double meanLimit() {
            return limitSeconds / seconds;
        }
    }

    final class Executor {
        final Regulator regulator;
        final PoolConfig config;
        Result result = new Result();

        /** Tasks a second, at random times; or infinite, for a backlog that never ends. */
        private double arrivals = Double.POSITIVE_INFINITY;

        private double nextArrival = Double.POSITIVE_INFINITY;
        private final Queue<Double> queue = new ArrayDeque<>();
        private int running;
        private long succeeded;
        private long finished;

        private Executor(PoolConfig config) {
            this.config = config;
            regulator = new Regulator(config, random.nextLong(CLOCK_SKEW_NANOS), START);
        }

        Executor arrivals(double perSecond) {
            arrivals = perSecond;
            nextArrival = hasEndlessBacklog() ? Double.POSITIVE_INFINITY : now + random.nextExponential() / perSecond;
            return this;
        }

        int limit() {
            return regulator.limit(config);
        }

        void submit() {
            if (running >= limit() && queue.size() >= regulator.capacity(config)) {
                regulator.onNoRoom(config);
                result.rejected++;
            } else {
                queue.add(now);
                startTasks();
            }
        }

        private boolean hasEndlessBacklog() {
            return arrivals == Double.POSITIVE_INFINITY;
        }

        private void startTasks() {
            while (running < limit() && (hasEndlessBacklog() || !queue.isEmpty())) {
                if (!queue.isEmpty()) {
                    result.waits.add(now - queue.remove());
                }
                running++;
                boolean succeeds = tasks.size() - failing < failsAbove;
                failing += succeeds ? 0 : 1;
                double length = succeeds ? work.seconds() * work.spread().applyAsDouble(random) : failureTime;
                tasks.add(new Task(this, progress + length, succeeds));
            }
        }

        private void sample() {
            Load load = new Load(running, hasEndlessBacklog() || !queue.isEmpty(), succeeded, finished);
            regulator.update(config, load, Integer.MAX_VALUE, (long) (now * 1e9), () -> parked);
            startTasks();
            result.seconds += SAMPLE;
            result.limitSeconds += limit() * SAMPLE;
            result.lowestLimit = Math.min(result.lowestLimit, limit());
            result.highestLimit = Math.max(result.highestLimit, limit());
        }
    }

    private Work work;

    /** A task fails, after {@link #failureTime}, if it starts while this many others are being served. */
    int failsAbove = Integer.MAX_VALUE;

    double failureTime;

    /** No task makes progress while fewer than this many are running. */
    int neededAtOnce;

    boolean parked = true;

    /** By about how much, as a share, the speed of everything wanders over tenths of a second, as on a shared host. */
    double noise;

    private double wander;

    private final SplittableRandom random;
    private final List<Executor> executors = new ArrayList<>();
    private final Queue<Task> tasks = new PriorityQueue<>(Comparator.comparingDouble(Task::doneAt));
    private int failing;
    private double now;
    private double nextSample = SAMPLE;
    private double progress;

    Simulation(long seed, Work work) {
        random = new SplittableRandom(seed);
        this.work = work;
    }

    static void assertWithin(double least, double most, double actual) {
        assertTrue(actual >= least && actual <= most, () -> actual + " is not from " + least + " to " + most);
    }

    Executor add(PoolConfig config) {
        Executor executor = new Executor(config);
        executors.add(executor);
        return executor;
    }

    /** Returns the first executor's result. */
    Result run(double seconds) {
        executors.forEach(executor -> executor.result = new Result());
        return runOn(seconds);
    }

    /** Like {@link #run}, but adds to the last results. */
    Result runOn(double seconds) {
        for (long samples = Math.round(seconds / SAMPLE); samples > 0; samples--) {
            wander = 0.9 * wander + 0.44 * noise * random.nextGaussian();
            runUntilSample();
            executors.forEach(Executor::sample);
            nextSample = now + SAMPLE;
        }
        return executors.get(0).result;
    }

    /** The running tasks become tasks of the new kind too, as far along as they were. */
    void change(Work next) {
        double scale = next.seconds() / work.seconds();
        List<Task> running = List.copyOf(tasks);
        tasks.clear();
        running.forEach(
                task -> tasks.add(new Task(task.owner, progress + (task.doneAt - progress) * scale, task.succeeds)));
        work = next;
    }

    /** Stops the JVM, while the dependency goes on with the tasks that it has. */
    void pause(double seconds) {
        now += seconds;
        nextSample = now + 1e-4;
        progress += seconds * speed();
    }

    private void runUntilSample() {
        while (true) {
            Executor arriving = executors.get(0);
            for (Executor executor : executors) {
                arriving = executor.nextArrival < arriving.nextArrival ? executor : arriving;
            }
            double speed = speed();
            double nextEnd = speed == 0 ? nextSample : now + Math.max(0, tasks.element().doneAt - progress) / speed;
            double next = Math.max(now, Math.min(nextSample, Math.min(nextEnd, arriving.nextArrival)));
            progress += (next - now) * speed;
            now = next;
            if (now >= nextSample) {
                return;
            } else if (now == nextEnd) {
                end(tasks.remove());
            } else {
                arriving.submit();
                arriving.nextArrival += random.nextExponential() / arriving.arrivals;
            }
        }
    }

    private double speed() {
        return tasks.isEmpty() || tasks.size() < neededAtOnce
                ? 0
                : Math.exp(wander) / work.slowdown().applyAsDouble(tasks.size());
    }

    private void end(Task task) {
        Executor owner = task.owner;
        owner.running--;
        owner.finished++;
        owner.succeeded += task.succeeds ? 1 : 0;
        owner.result.succeeded += task.succeeds ? 1 : 0;
        failing -= task.succeeds ? 0 : 1;
        owner.startTasks();
    }
}
