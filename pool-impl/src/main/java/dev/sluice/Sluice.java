package dev.sluice;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolMXBean;
import dev.sluice.api.PoolSettings;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.diagnostics.Diagnostics;
import dev.sluice.internal.pool.PoolSpec;
import dev.sluice.internal.queue.BlockingSegmentedQueue;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.submit.JdkHandlers;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.workqueue.UnwrappingPriorityQueue;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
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

    /** Starts on a pool that goes by {@code name} in thread names, messages and meters. */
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

    /** The pools of this process that have not terminated, by name. A {@link SluiceExecutor} is there as its {@code asPool()}. */
    public static List<Pool> pools() {
        return Diagnostics.livePools().stream()
                .map(core -> ((SluiceExecutor) core.executor()).asPool())
                .toList();
    }

    /** Registers a {@link PoolMXBean} for {@code pool} with the platform's server, until the pool ends. */
    public static ObjectName registerMBean(Pool pool) {
        requireNonNull(pool, "pool is null. Give a builder's pool, or a SluiceExecutor's asPool().");
        checkArgument(
                pool instanceof PoolImpl,
                "pool is a %s, but must be one that Sluice made. Give the pool itself, not a proxy for it.",
                pool.getClass().getName());
        return PoolMXBeanImpl.register(pool);
    }

    /** Collects the settings of a pool. It can build any number of pools, and is not thread-safe. */
    public static final class Builder extends PoolSettings<Builder> {

        private static final int DEFAULT_MAX_TIMERS = 1_000_000;

        private final String name;
        private @Nullable BlockingQueue<Runnable> queue;
        private @Nullable BlockingQueue<Runnable> usedQueue;
        private @Nullable ThreadFactory threadFactory;
        private @Nullable TaskDecorator decorator;
        private boolean spinning = true;
        private boolean prioritized;
        private boolean virtual;
        private boolean threadPerTask;
        private boolean jmx;
        private @Nullable Duration graceAtExit;
        private @Nullable Integer maxTimers;
        private boolean cancelTimersOnShutdown;
        private Platform platform = Platform.system();
        private int longestSegment = SegmentedQueue.LONGEST_SEGMENT;

        private Builder(String name) {
            this.name = name;
        }

        /** Uses this queue, with its own order and capacity, in place of the built-in one. It serves one pool. */
        public Builder queue(BlockingQueue<Runnable> queue) {
            this.queue = requireNonNull(queue, "queue is null. Give one, or leave this out for the built-in queue.");
            return this;
        }

        /** Uses one of the JDK's reject policies, or a handler that was written for the JDK's pool. */
        public Builder onReject(RejectedExecutionHandler handler) {
            return onReject(JdkHandlers.fromJdk(handler));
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

        /** Whether threads may spin for some microseconds before they sleep. Turn it off under a CPU quota. */
        public Builder spinning(boolean spinning) {
            this.spinning = spinning;
            return this;
        }

        /** Gives the pool three levels of {@linkplain Pool#priority priority}. Its own methods submit at NORMAL. */
        public Builder priorities() {
            prioritized = true;
            return this;
        }

        /**
         * Runs tasks on virtual threads. {@code maxThreads} is the cap on concurrency. The defaults become a cap of
         * 10,000, no core threads and {@code THREADS_FIRST}, so a task is queued only once the cap is reached.
         *
         * @throws UnsupportedOperationException before Java 21
         */
        public Builder virtualThreads() {
            VirtualThreads.checkAvailable();
            virtual = true;
            return this;
        }

        /** For {@link #buildScheduled}: the most delayed and periodic tasks at once. By default, a million. */
        public Builder maxTimers(int timers) {
            checkArgument(
                    timers >= 1,
                    "maxTimers is %s, but must be at least 1. Use Integer.MAX_VALUE for no bound.",
                    timers);
            maxTimers = timers;
            return this;
        }

        /** For {@link #buildScheduled}: makes {@code shutdown()} cancel the tasks that are not yet due, not wait for them. */
        public Builder cancelTimersOnShutdown() {
            cancelTimersOnShutdown = true;
            return this;
        }

        /** Shows the pool over JMX: see {@link Sluice#registerMBean}. */
        public Builder jmx() {
            jmx = true;
            return this;
        }

        /**
         * Has a JVM shutdown hook {@linkplain Pool#stop(Duration) stop} the pool, with this grace period. The report goes
         * to standard error, since logging is being shut down at the same time.
         */
        public Builder stopOnExit(Duration grace) {
            requireNonNull(grace, "stopOnExit is null. Give a grace period, such as Duration.ofSeconds(30).");
            checkArgument(
                    !grace.isNegative(), "stopOnExit is %s, but must not be negative. Use zero not to wait.", grace);
            graceAtExit = grace;
            return this;
        }

        /** For tests: a fake clock or a model checker's parking, and segments short enough to cross. */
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
            checkArgument(
                    maxTimers == null && !cancelTimersOnShutdown,
                    "%s was called, but build() makes a pool without timers. Use buildScheduled().",
                    maxTimers == null ? "cancelTimersOnShutdown()" : "maxTimers(" + maxTimers + ")");
            return start(new PoolImpl(blueprint(prioritized ? "priorities()" : null), prioritized));
        }

        /** Like {@link #build}, for a pool that also runs delayed and periodic tasks. */
        public ScheduledPool buildScheduled() {
            return start(new ScheduledPoolImpl(
                    blueprint("buildScheduled()"),
                    prioritized,
                    requireNonNullElse(maxTimers, DEFAULT_MAX_TIMERS),
                    cancelTimersOnShutdown));
        }

        private <P extends PoolImpl> P start(P pool) {
            try {
                pool.diagnostics.start();
                if (jmx) {
                    registerMBean(pool);
                }
                if (graceAtExit != null) {
                    ExitHook.install(pool, graceAtExit);
                }
                return pool;
            } catch (RuntimeException | Error thrown) {
                pool.shutdown();
                throw thrown;
            }
        }

        private PoolSpec blueprint(@Nullable String needsOwnQueue) {
            checkArgument(
                    needsOwnQueue == null || queue == null,
                    "queue(...) was given, but %s needs the built-in queue. Use queueCapacity(...) instead.",
                    needsOwnQueue);
            checkArgument(
                    !virtual || threadFactory == null,
                    "threadFactory(...) was given, but virtualThreads() makes its own threads. Drop one of them.");
            PoolConfig config = ConfigChecks.checkStrictly(
                    queue == null ? toConfig() : toConfig(SluiceQueue.capacityOf(queue)), prioritized);
            BlockingQueue<Runnable> tasks =
                    queue == null ? new SluiceQueue<>(config.queueCapacity(), longestSegment, platform) : queue;
            BlockingSegmentedQueue<Runnable> channel = SluiceQueue.claim(tasks);
            checkState(
                    tasks != usedQueue && (channel != null || !(tasks instanceof SluiceQueue)),
                    "queue is a %s that another pool has, and the two would run each other's tasks. Call queue(...)"
                            + " with a new one before each build().",
                    tasks.getClass().getName());
            usedQueue = queue;
            ThreadFactory factory = threadFactory != null
                    ? threadFactory
                    : virtual ? VirtualThreads.factory(name) : new NamedThreads(name, false);
            // Time is kept on a platform thread, which busy virtual ones cannot starve.
            ThreadFactory clockFactory = threadFactory != null ? threadFactory : new NamedThreads(name, virtual);
            return new PoolSpec(
                    name,
                    config,
                    UnwrappingPriorityQueue.ifNeeded(tasks),
                    channel,
                    factory,
                    clockFactory,
                    decorator,
                    spinning,
                    virtual || threadPerTask,
                    false,
                    platform);
        }

        @Override
        protected Builder blank() {
            return new Builder(name);
        }

        @Override
        protected void setAtBuild(String setting, Object value) {
            boolean on = value.equals(true);
            switch (setting) {
                case "spinning" -> spinning = on;
                case "priorities" -> prioritized = on;
                case "virtual-threads" -> virtual = on && virtualThreads().virtual;
                case "max-timers" -> maxTimers((Integer) value);
                case "cancel-timers-on-shutdown" -> cancelTimersOnShutdown = on;
                case "jmx" -> jmx = on;
                case "stop-on-exit" ->
                    ((Optional<?>) value)
                            .ifPresentOrElse(grace -> stopOnExit((Duration) grace), () -> graceAtExit = null);
                default -> throw new AssertionError(setting);
            }
        }

        @Override
        protected boolean threadsAreCheap() {
            return virtual;
        }

        @Override
        protected Builder self() {
            return this;
        }
    }
}
