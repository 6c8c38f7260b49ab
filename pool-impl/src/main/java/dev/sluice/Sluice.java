package dev.sluice;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.CancelAction;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.Limiter;
import dev.sluice.api.LimiterSettings;
import dev.sluice.api.MonitoredMXBean;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolMXBean;
import dev.sluice.api.PoolSettings;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.TaskDecorator;
import dev.sluice.api.internal.LimiterSettingsImpl;
import dev.sluice.api.internal.PoolConfigBuilder;
import dev.sluice.api.internal.Setting;
import dev.sluice.internal.cancel.CancelScope;
import dev.sluice.internal.diagnostics.Diagnostics;
import dev.sluice.internal.limiter.LimiterImpl;
import dev.sluice.internal.pool.PoolSpec;
import dev.sluice.internal.queue.BlockingSegmentedQueue;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.submit.JdkHandlers;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.workqueue.UnwrappingPriorityQueue;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Makes pools.
 *
 * <pre>{@code
 * try (Pool pool = Sluice.builder("orders").threads(8).queueCapacity(10_000).build()) {
 *     Future<Receipt> receipt = pool.submit(() -> charge(order));
 * }
 * }</pre>
 */
public final class Sluice {

    private Sluice() {}

    /** Starts a builder for a pool that goes by {@code name} in thread names, messages and meters. */
    public static Builder builder(String name) {
        return new Builder(ConfigChecks.checkName(name));
    }

    /** Like {@code Executors.newFixedThreadPool}: this many threads, and a queue with no bound. */
    public static Pool fixed(String name, int threads) {
        return builder(name).threads(threads).unboundedQueue().build();
    }

    /** Like {@code Executors.newCachedThreadPool}: no queue, any number of threads, each kept for 60 idle seconds. */
    public static Pool cached(String name) {
        return builder(name)
                .coreThreads(0)
                .maxThreads(Integer.MAX_VALUE)
                .queueCapacity(0)
                .growth(Growth.THREADS_FIRST)
                .build();
    }

    /** Like {@code Executors.newSingleThreadExecutor}: one task at a time, in order, and a queue with no bound. */
    public static Pool single(String name) {
        return fixed(name, 1);
    }

    /**
     * Makes a {@link Limiter}, which goes by {@code name} in messages and meters.
     *
     * <pre>{@code Limiter partner = Sluice.limiter("partner", limit -> limit.adaptive());}</pre>
     */
    public static Limiter limiter(String name, Consumer<LimiterSettings> edit) {
        LimiterSettingsImpl settings = new LimiterSettingsImpl();
        edit.accept(settings);
        return new LimiterImpl(ConfigChecks.checkName(name), settings.build(), Platform.system());
    }

    /**
     * The pools of this process that have not terminated, by name. A {@link SluiceExecutor} is there as its {@code
     * asPool()}.
     */
    public static List<Pool> pools() {
        return Diagnostics.livePools().stream()
                .map(core -> ((SluiceExecutor) core.executor()).asPool())
                .toList();
    }

    /**
     * Registers a {@link PoolMXBean} for {@code pool} with the platform's server, until the pool ends. Each of its lanes
     * and keyed executors, now and later, gets a {@link MonitoredMXBean}.
     */
    public static ObjectName registerMBean(Pool pool) {
        requireNonNull(pool, "pool is null. Give a builder's pool, or a SluiceExecutor's asPool().");
        checkArgument(
                pool instanceof PoolImpl,
                "pool is a %s, but must be one that Sluice made. Give the pool itself, not a proxy for it.",
                pool.getClass().getName());
        return ((PoolImpl) pool).showOverJmx();
    }

    /** Registers a {@link MonitoredMXBean} for {@code limiter}. A limiter never ends, so the caller unregisters the name. */
    public static ObjectName registerMBean(Limiter limiter) {
        requireNonNull(limiter, "limiter is null. Give one from Sluice.limiter(...).");
        return new MonitoredMXBeanImpl(limiter, MonitoredMXBean.class).register("Limiter");
    }

    /**
     * Does {@code work} on this thread. If Sluice would interrupt the thread meanwhile, because its task is cancelled, has
     * passed its run limit or is being stopped, it first runs {@code action} on another thread.
     *
     * <pre>{@code ResultSet rows = Sluice.onCancel(statement::cancel, statement::executeQuery);}</pre>
     *
     * <p>The interrupt comes when the work ends, or half a second after the action began. The action runs at most once,
     * and has finished when this returns.
     *
     * @throws CancellationException if the thread has been interrupted already; the work has then not run
     */
    public static <T extends @Nullable Object, X extends Exception> T onCancel(
            CancelAction action, CancelAction.Work<T, X> work) throws X {
        requireNonNull(action, "action is null. Give one, such as statement::cancel.");
        return CancelScope.call(action, requireNonNull(work, "work is null. Give the call that the action stops."));
    }

    /**
     * Collects the settings of a pool. It can build any number of pools, and is not thread-safe. A setter throws {@link
     * IllegalArgumentException} for a bad value at once. Rules between settings are checked by {@link #build}.
     */
    public static final class Builder implements PoolSettings<Builder> {

        private final PoolConfigBuilder settings = new PoolConfigBuilder();
        private final String name;
        private @Nullable BlockingQueue<Runnable> queue;
        private @Nullable BlockingQueue<Runnable> usedQueue; // By the last pool that was built.
        private @Nullable ThreadFactory threadFactory;
        private @Nullable TaskDecorator decorator;
        private @Nullable ManualClock clock;
        private boolean threadPerTask;
        private Platform platform = Platform.system();
        private int longestSegment = SegmentedQueue.LONGEST_SEGMENT;

        private Builder(String name) {
            this.name = name;
        }

        /** Sets both core and max threads. By default, one per processor. {@code Sizing} has the usual values. */
        @Override
        public Builder threads(int threads) {
            return set(Setting.THREADS, threads);
        }

        /** How many threads stay when idle. They start on demand. By default, one per processor. */
        @Override
        public Builder coreThreads(int threads) {
            return set(Setting.CORE_THREADS, threads);
        }

        /** The most threads that the pool may have. By default, one per processor. */
        @Override
        public Builder maxThreads(int threads) {
            return set(Setting.MAX_THREADS, threads);
        }

        /** How long a thread above the core size stays idle before it exits. By default, 60 seconds. */
        @Override
        public Builder keepAlive(Duration keepAlive) {
            return set(Setting.KEEP_ALIVE, keepAlive);
        }

        /** Whether core threads also exit after the keep-alive. By default they do not. */
        @Override
        public Builder coreThreadsTimeOut(boolean timeOut) {
            return set(Setting.CORE_THREADS_TIME_OUT, timeOut);
        }

        /** Exactly how many tasks may wait for a thread; 0 means direct hand-off. By default, 65,536. */
        @Override
        public Builder queueCapacity(int capacity) {
            return set(Setting.QUEUE_CAPACITY, capacity);
        }

        /** Lets tasks wait in any number, until memory runs out. */
        @Override
        public Builder unboundedQueue() {
            return queueCapacity(PoolConfig.UNBOUNDED);
        }

        /** How many tasks may wait in all of the pool's lanes and keyed executors together. By default, any number. */
        @Override
        public Builder totalLaneCapacity(int capacity) {
            return set(Setting.TOTAL_LANE_CAPACITY, capacity);
        }

        /** Whether a busy pool queues first or starts threads first. By default, {@code QUEUE_FIRST}. */
        @Override
        public Builder growth(Growth growth) {
            return set(Setting.GROWTH, growth);
        }

        /**
         * Finds how many tasks to run at once, and follows the work as it changes. The defaults become at most 1,000
         * platform threads, and {@code THREADS_FIRST}.
         */
        @Override
        public Builder adaptive() {
            return adaptive(AdaptiveMode.ON);
        }

        /** Turns the adaptive limit on or off, or has it only observe. By default it is off. */
        @Override
        public Builder adaptive(AdaptiveMode mode) {
            return set(Setting.ADAPTIVE, mode);
        }

        /** Rejects a task that would wait for longer than this. Null, the default, is no limit. */
        @Override
        public Builder maxWait(@Nullable Duration limit) {
            return set(Setting.MAX_WAIT, Optional.ofNullable(limit));
        }

        /** What happens to a task that the pool cannot take. By default, {@code RejectHandler.abort()}. */
        @Override
        public Builder onReject(RejectHandler handler) {
            return set(Setting.ON_REJECT, handler);
        }

        /** Uses one of the JDK's reject policies, or a handler that was written for the JDK's pool. */
        public Builder onReject(RejectedExecutionHandler handler) {
            return onReject(JdkHandlers.fromJdk(handler));
        }

        /** Limits how long each task may run, and how long a task with a future may wait. By default, no limit. */
        @Override
        public Builder deadlines(Deadlines limits) {
            settings.deadlines(limits);
            return this;
        }

        /** Has a watchdog report, with a dump, each task that runs for this long. Null, the default, turns that off. */
        @Override
        public Builder watchTasksLongerThan(@Nullable Duration threshold) {
            return set(Setting.WATCH_TASKS_LONGER_THAN, Optional.ofNullable(threshold));
        }

        /** Has a watchdog report when tasks have waited or been rejected for this long. Null, the default, is off. */
        @Override
        public Builder watchSaturationLongerThan(@Nullable Duration threshold) {
            return set(Setting.WATCH_SATURATION_LONGER_THAN, Optional.ofNullable(threshold));
        }

        /** Applies settings by name, such as {@code max-threads=32}: all of them, or none if one is not valid. */
        @Override
        public Builder settings(Map<?, ?> byName) {
            settings.settings(byName);
            return this;
        }

        /** Uses this queue, with its own order and capacity, in place of the built-in one. It serves one pool. */
        public Builder queue(BlockingQueue<Runnable> queue) {
            this.queue = requireNonNull(queue, "queue is null. Give one, or leave this out for the built-in queue.");
            return this;
        }

        /** Makes the threads. By default they are non-daemon, and named {@code name-1}, {@code name-2} and so on. */
        public Builder threadFactory(ThreadFactory factory) {
            threadFactory = requireNonNull(factory, "threadFactory is null. Give one, or leave this out.");
            return this;
        }

        /** Wraps every task. Call this again to add another decorator, which runs inside the earlier ones. */
        public Builder decorator(TaskDecorator added) {
            requireNonNull(added, "decorator is null. Give one, or leave this out.");
            TaskDecorator outer = decorator;
            decorator = outer == null ? added : task -> outer.decorate(added.decorate(task));
            return this;
        }

        /** Whether threads may spin briefly before they park, and back off when they contend. It is on by default. */
        public Builder spinning(boolean spinning) {
            return set(Setting.SPINNING, spinning);
        }

        /** Gives the pool three levels of {@linkplain Pool#priority priority}. Its own methods submit at NORMAL. */
        public Builder priorities() {
            return set(Setting.PRIORITIES, true);
        }

        /**
         * Runs tasks on virtual threads. {@code maxThreads} is the cap on concurrency. The defaults become a cap of
         * 10,000, no core threads and {@code THREADS_FIRST}, so a task is queued only once the cap is reached.
         *
         * @throws UnsupportedOperationException before Java 21
         */
        public Builder virtualThreads() {
            return set(Setting.VIRTUAL_THREADS, true);
        }

        /** For {@link #buildScheduled}: the most delayed and periodic tasks at once. By default, a million. */
        public Builder maxTimers(int timers) {
            return set(Setting.MAX_TIMERS, timers);
        }

        /** For {@link #buildScheduled}: makes {@code shutdown()} cancel the tasks that are not yet due. */
        public Builder cancelTimersOnShutdown() {
            return set(Setting.CANCEL_TIMERS_ON_SHUTDOWN, true);
        }

        /** For tests: has the pool's timers, deadlines and keep-alive follow {@code clock}, and not real time. */
        public Builder clock(ManualClock clock) {
            this.clock = requireNonNull(clock, "clock is null. Give a ManualClock, or leave this out for real time.");
            platform = clock.time;
            return this;
        }

        /** Shows the pool over JMX: see {@link Sluice#registerMBean}. */
        public Builder jmx() {
            return set(Setting.JMX, true);
        }

        /**
         * Has a JVM shutdown hook {@linkplain Pool#stop(Duration) stop} the pool, with this grace period. The report goes
         * to standard error, since logging is being shut down at the same time.
         */
        public Builder stopOnExit(Duration grace) {
            requireNonNull(grace, "stopOnExit is null. Give a grace period, such as Duration.ofSeconds(30).");
            return set(Setting.STOP_ON_EXIT, Optional.of(grace));
        }

        private <T> Builder set(Setting<T> setting, T value) {
            settings.set(setting, value);
            return this;
        }

        /** For tests: a probe of the clock or a model checker's parking, and segments short enough to cross. */
        Builder internals(Platform platform, int longestSegment) {
            this.platform = platform;
            this.longestSegment = longestSegment;
            return this;
        }

        /** For tests on Java 17: gives each task a new platform thread, as if that were virtual. */
        Builder threadPerTask() {
            threadPerTask = true;
            return this;
        }

        /**
         * Makes a running pool. Its threads start as tasks arrive.
         *
         * @throws IllegalArgumentException if the settings contradict each other
         * @throws IllegalStateException if the given queue belongs to another pool
         */
        public Pool build() {
            boolean hasMaxTimers = settings.isSet(Setting.MAX_TIMERS);
            checkArgument(
                    !hasMaxTimers && !settings.get(Setting.CANCEL_TIMERS_ON_SHUTDOWN),
                    "%s was called, but build() makes a pool without timers. Use buildScheduled().",
                    hasMaxTimers ? "maxTimers(" + settings.get(Setting.MAX_TIMERS) + ")" : "cancelTimersOnShutdown()");
            boolean prioritized = settings.get(Setting.PRIORITIES);
            return start(new PoolImpl(spec(prioritized ? "priorities()" : null), prioritized));
        }

        /** Like {@link #build}, for a pool that also runs delayed and periodic tasks. */
        public ScheduledPool buildScheduled() {
            return start(new ScheduledPoolImpl(
                    spec("buildScheduled()"),
                    settings.get(Setting.PRIORITIES),
                    settings.get(Setting.MAX_TIMERS),
                    settings.get(Setting.CANCEL_TIMERS_ON_SHUTDOWN),
                    clock == null ? Clock.system(ZoneId.systemDefault()) : clock));
        }

        private <P extends PoolImpl> P start(P pool) {
            try {
                if (clock != null) {
                    clock.add(pool);
                }
                pool.diagnostics.start();
                if (settings.get(Setting.JMX)) {
                    registerMBean(pool);
                }
                settings.get(Setting.STOP_ON_EXIT).ifPresent(grace -> ExitHook.install(pool, grace));
                return pool;
            } catch (RuntimeException | Error thrown) {
                pool.shutdown();
                throw thrown;
            }
        }

        /** @param needsBuiltInQueue the call that rules out {@link #queue}, if there was one */
        private PoolSpec spec(@Nullable String needsBuiltInQueue) {
            checkArgument(
                    needsBuiltInQueue == null || queue == null,
                    "queue(...) was given, but %s needs the built-in queue. Use queueCapacity(...) instead.",
                    needsBuiltInQueue);
            checkArgument(
                    clock == null || queue == null,
                    "queue(...) was given, but clock(...) needs the built-in queue. Use queueCapacity(...) instead.");
            boolean virtual = settings.get(Setting.VIRTUAL_THREADS);
            checkArgument(
                    !virtual || threadFactory == null,
                    "threadFactory(...) was given, but virtualThreads() makes its own threads. Drop one of them.");
            checkArgument(
                    queue == null || !settings.isSet(Setting.QUEUE_CAPACITY),
                    "queueCapacity is %s, but queue(...) was given too, and a queue has its own capacity. Drop one of them.",
                    settings.get(Setting.QUEUE_CAPACITY));
            PoolConfig config = ConfigChecks.checkChange(
                    null,
                    (queue == null ? settings : settings.copy().queueCapacity(SluiceQueue.capacityOf(queue))).build(),
                    settings.get(Setting.PRIORITIES));
            ConfigChecks.checkAdaptive(null, config);
            ConfigChecks.checkMaxWait(config, queue == null || queue instanceof SluiceQueue);
            BlockingQueue<Runnable> tasks =
                    queue == null ? new SluiceQueue<>(config.queueCapacity(), longestSegment, platform) : queue;
            BlockingSegmentedQueue<Runnable> builtIn = SluiceQueue.claim(tasks);
            checkState(
                    tasks != usedQueue && (builtIn != null || !(tasks instanceof SluiceQueue)),
                    "queue is a %s that another pool has, and the two would run each other's tasks. Call queue(...)"
                            + " with a new one before each build().",
                    tasks.getClass().getName());
            usedQueue = queue;
            ThreadFactory factory = threadFactory != null
                    ? threadFactory
                    : virtual ? VirtualThreads.factory(name) : new NamedThreads(name, false);
            // Alarms fire on a platform thread, which busy virtual ones cannot starve.
            ThreadFactory alarmFactory = threadFactory != null ? threadFactory : new NamedThreads(name, virtual);
            return new PoolSpec(
                    name,
                    config,
                    UnwrappingPriorityQueue.ifNeeded(tasks),
                    builtIn,
                    factory,
                    alarmFactory,
                    decorator,
                    settings.get(Setting.SPINNING),
                    virtual || threadPerTask,
                    false,
                    platform);
        }
    }
}
