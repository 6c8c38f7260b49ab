package dev.sluice;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolSettings;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.pool.Blueprint;
import dev.sluice.internal.pool.JdkHandlers;
import dev.sluice.internal.queue.Channel;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.wait.Platform;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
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
        return new Builder(Rules.checkName(name));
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

    /** Collects the settings of a pool. It can build any number of pools, and is not thread-safe. */
    public static final class Builder extends PoolSettings<Builder> {

        private final String name;
        private @Nullable BlockingQueue<Runnable> queue;
        private @Nullable BlockingQueue<Runnable> usedQueue;
        private @Nullable ThreadFactory threadFactory;
        private @Nullable TaskDecorator decorator;
        private boolean spinning = true;
        private Platform platform = Platform.system();
        private int longestSegment = SlotQueue.LONGEST_SEGMENT;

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

        /** For tests: a fake clock or a model checker's parking, and segments short enough to cross. */
        Builder internals(Platform platform, int longestSegment) {
            this.platform = platform;
            this.longestSegment = longestSegment;
            return this;
        }

        /**
         * Makes a running pool. Its threads start as tasks arrive.
         *
         * @throws IllegalArgumentException if the settings contradict each other
         * @throws IllegalStateException if the given queue belongs to another pool
         */
        public Pool build() {
            PoolConfig config =
                    Rules.checkStrictly(queue == null ? toConfig() : toConfig(SluiceQueue.capacityOf(queue)));
            BlockingQueue<Runnable> tasks =
                    queue == null ? new SluiceQueue<>(config.queueCapacity(), longestSegment, platform) : queue;
            Channel<Runnable> channel = SluiceQueue.claim(tasks);
            checkState(
                    tasks != usedQueue && (channel != null || !(tasks instanceof SluiceQueue)),
                    "queue is a %s that another pool has, and the two would run each other's tasks. Call queue(...)"
                            + " with a new one before each build().",
                    tasks.getClass().getName());
            usedQueue = queue;
            ThreadFactory factory = threadFactory == null ? new NamedThreads(name) : threadFactory;
            return new BuiltPool(
                    new Blueprint(name, config, tasks, channel, factory, decorator, spinning, false, platform));
        }

        @Override
        protected Builder self() {
            return this;
        }
    }
}
