package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.StopReport;
import dev.sluice.stress.QueueKind;
import dev.sluice.stress.soak.Plan.Feature;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The pool of one round, built to its plan. */
final class Fixture {
    private static final List<Duration> KEEP_ALIVES = List.of(
            Duration.ZERO, Duration.ofNanos(1), Duration.ofNanos(100_000), Duration.ofMillis(2), Duration.ofHours(1));
    private static final List<Integer> CAPACITIES = List.of(0, 0, 1, 1, 2, 3, 8, 33, 500, PoolConfig.UNBOUNDED);
    private static final List<Integer> FLOOD_CAPACITIES = List.of(1000, 8192, 20_000, 65_536);
    private static final List<Duration> LIMITS =
            List.of(Duration.ofNanos(1), Duration.ofNanos(20_000), Duration.ofNanos(500_000), Duration.ofHours(1));

    private final Plan plan;
    private final ThreadPoolExecutor executor;
    private final Pool pool;
    private final ChildExecutors children;
    private final LimiterCalls limiterCalls;
    private final Thread.UncaughtExceptionHandler onFailure;
    private final Queue<RecordTable> looseTables = new ConcurrentLinkedQueue<>();
    private int handedBack;
    private boolean adapted;
    private volatile boolean stopping;

    Fixture(Plan plan, SeededRandom random, ThreadFactory threads, Thread.UncaughtExceptionHandler onFailure) {
        this.plan = plan;
        this.onFailure = onFailure;
        BlockingQueue<Runnable> queue = plan.queue().create(drawCapacity(random));
        if (plan.constructed()) {
            SluiceExecutor hooked = new Hooked(queue, threads);
            executor = hooked;
            pool = hooked.asPool();
        } else {
            pool = build(random, queue, threads);
            executor = (ThreadPoolExecutor) pool;
        }
        boolean sized = false;
        while (!sized) {
            sized = resize(random);
        }
        changeHandler(random);
        children = new ChildExecutors(plan, pool, random);
        limiterCalls = new LimiterCalls(random);
        if (plan.interferences().contains(Plan.Interference.ADAPT)) {
            adapt(random);
        }
    }

    private Pool build(SeededRandom random, BlockingQueue<Runnable> queue, ThreadFactory threads) {
        Sluice.Builder builder = Sluice.builder("soak").threads(1).spinning(!random.oneIn(4));
        if (plan.decorated()) {
            builder.decorator(Fixture::decorate);
        }
        if (plan.has(Feature.VIRTUAL_THREADS)) {
            builder.virtualThreads();
        } else {
            builder.threadFactory(threads);
        }
        if (plan.has(Feature.PRIORITIES)) {
            builder.priorities();
        } else if (!plan.has(Feature.TIMERS)) {
            builder.queue(queue);
        }
        builder.deadlines(drawDeadlines(random, plan.has(Feature.QUEUE_DEADLINE), plan.has(Feature.RUN_DEADLINE)));
        if (!plan.has(Feature.TIMERS)) {
            return builder.build();
        }
        if (random.oneIn(2)) {
            builder.cancelTimersOnShutdown();
        }
        return builder.maxTimers(random.pick(List.of(1, 4, 64, 100_000))).buildScheduled();
    }

    static Deadlines drawDeadlines(SeededRandom random, boolean inQueue, boolean running) {
        Deadlines limits = inQueue ? Deadlines.inQueue(random.pick(LIMITS)) : Deadlines.none();
        return running ? limits.withRun(random.pick(LIMITS)) : limits;
    }

    LimiterCalls limiterCalls() {
        return limiterCalls;
    }

    ChildExecutors children() {
        return children;
    }

    /** Fails the round if {@code check} throws, even inside a task, whose failure the pool might keep to itself. */
    void checkOrFail(Runnable check) {
        try {
            check.run();
        } catch (RuntimeException thrown) {
            onFailure.uncaughtException(Thread.currentThread(), thrown);
        }
    }

    /** A job that is on no submitter's table. */
    Job looseJob(Job.Act act) {
        RecordTable table = new RecordTable(1);
        looseTables.add(table);
        return Job.at(this, table, table.issue(1), act);
    }

    Collection<RecordTable> looseTables() {
        return looseTables;
    }

    /** Runs what was handed back, so that each job notes it. Only the round's own thread calls this. */
    void takeBack(List<Runnable> unrun) {
        handedBack += unrun.size();
        unrun.forEach(task -> Caller.current().runAs(Fact.HANDED_BACK, task));
        Thread.interrupted(); // A job or a cancel may have left one, which would make close() stop the pool.
    }

    int handedBack() {
        return handedBack;
    }

    Plan plan() {
        return plan;
    }

    Pool pool() {
        return pool;
    }

    /** The kind of pool that the plan chose. */
    ThreadPoolExecutor executor() {
        return executor;
    }

    boolean isStopping() {
        return stopping;
    }

    void shutdownNow() {
        stopping = true;
        takeBack(executor.shutdownNow());
    }

    StopReport stop(Duration grace, Duration afterInterrupt) {
        stopping = true;
        StopReport report = pool.stop(grace, afterInterrupt);
        takeBack(report.unrun());
        return report;
    }

    /** Draws new settings, and returns false if the pool found that they contradict each other. */
    boolean resize(SeededRandom random) {
        int max = 1 + random.below(random.oneIn(4) ? 12 : 3);
        int core = random.below(max + 1);
        // Threads that expire at once would turn a flood into a test of Thread.start.
        Duration keepAlive = random.oneIn(3)
                ? Duration.ofHours(1)
                : random.pick(KEEP_ALIVES.subList(plan.flood() ? 3 : 0, KEEP_ALIVES.size()));
        boolean timeOut = random.oneIn(4);
        Growth growth = random.pick(List.of(Growth.values()));
        int capacity = plan.queue() == QueueKind.SLUICE
                ? drawCapacity(random)
                : pool.config().queueCapacity();
        return tryChange(() -> pool.reconfigure(settings -> settings.coreThreads(core)
                .maxThreads(max)
                .keepAlive(keepAlive)
                .coreThreadsTimeOut(timeOut)
                .growth(growth)
                .queueCapacity(capacity)));
    }

    /** Most calls change nothing, since a regulator starts afresh at each change, and needs some samples to act. */
    void adapt(SeededRandom random) {
        if (adapted && !random.oneIn(plan.flood() ? 8 : 64)) {
            return;
        }
        adapted = true;
        AdaptiveMode mode = random.oneIn(2) ? AdaptiveMode.ON : random.pick(List.of(AdaptiveMode.values()));
        Duration maxWait = random.oneIn(3) ? null : random.pick(LIMITS);
        tryChange(() -> pool.reconfigure(settings -> settings.adaptive(mode)));
        tryChange(() -> pool.reconfigure(settings -> settings.maxWait(maxWait)));
        children.adapt(mode, maxWait);
        limiterCalls.limiter().reconfigure(settings -> settings.adaptive(mode).maxWait(maxWait));
    }

    void useJdkSetter(SeededRandom random) {
        int value = random.below(6);
        tryChange(random.pick(List.<Runnable>of(
                () -> executor.setCorePoolSize(value),
                () -> executor.setMaximumPoolSize(value),
                () -> executor.setKeepAliveTime(value, TimeUnit.MILLISECONDS),
                () -> executor.allowCoreThreadTimeOut(value % 2 == 0))));
    }

    void changeHandler(SeededRandom random) {
        Handler handler = random.pick(plan.handlers());
        tryChange(() -> handler.install(pool, executor));
    }

    /** Only one thread changes the settings, so a change that was rejected can be seen to have done nothing. */
    private boolean tryChange(Runnable change) {
        PoolConfig before = pool.config();
        try {
            change.run();
            return true;
        } catch (IllegalArgumentException invalid) {
            verify(pool.config().equals(before), "a change that was rejected turned %s into %s", before, pool.config());
            return false;
        }
    }

    private int drawCapacity(SeededRandom random) {
        return random.pick(plan.flood() ? FLOOD_CAPACITIES : CAPACITIES);
    }

    private static Runnable decorate(Runnable task) {
        Job job = Thread.currentThread() instanceof Caller caller ? caller.takeAnnounced() : null;
        if (job == null) {
            return task;
        }
        return switch (job.act()) {
            case BREAK_DECORATOR -> {
                job.note(Fact.UNDECORATED);
                job.note(Fact.THREW);
                throw new Planned();
            }
            case BREAK_WRAPPER ->
                () -> {
                    job.veto();
                    throw new Planned();
                };
            case BE_SKIPPED -> job::veto;
            default -> task;
        };
    }

    @SuppressWarnings("try") // The inherited close() throws nothing checked.
    private static final class Hooked extends SluiceExecutor {
        Hooked(BlockingQueue<Runnable> queue, ThreadFactory threads) {
            super(1, 1, 1, TimeUnit.HOURS, queue, threads);
        }

        @Override
        protected void beforeExecute(Thread thread, Runnable task) {
            if (task instanceof Job job && job.act() == Job.Act.BREAK_WRAPPER) {
                job.veto();
                throw new Planned();
            }
        }

        @Override
        protected void afterExecute(Runnable task, @Nullable Throwable thrown) {
            if (task instanceof Job job && job.act() == Job.Act.BREAK_DECORATOR) {
                throw new Planned(); // Too late to change the job's ending.
            }
        }
    }
}
