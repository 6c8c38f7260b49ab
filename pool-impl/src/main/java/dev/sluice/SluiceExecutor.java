package dev.sluice;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.internal.PoolConfigBuilder;
import dev.sluice.internal.diagnostics.Diagnostics;
import dev.sluice.internal.executor.Lifecycle;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.pool.PoolSpec;
import dev.sluice.internal.submit.JdkHandlers;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.Invocations;
import dev.sluice.internal.task.TrackedFutureTask;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.worker.SubclassHooks;
import dev.sluice.internal.workqueue.UnwrappingPriorityQueue;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.AbortPolicy;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ThreadPoolExecutor} that runs on Sluice. It has the same constructors and hooks, and behaves as that class
 * documents, so migration is one word. It is fastest on a {@link SluiceQueue}, and works on any other.
 *
 * <pre>{@code
 * ThreadPoolExecutor pool = new SluiceExecutor(4, 32, 60, SECONDS, new SluiceQueue<>(10_000));
 * }</pre>
 *
 * <p>{@link #asPool()} adds statistics, listeners and metrics.
 */
@SuppressWarnings({"this-escape", "try"}) // The core keeps the reference, and calls nothing until a task arrives.
public class SluiceExecutor extends ThreadPoolExecutor implements AutoCloseable {

    private static final AtomicLong UNNAMED = new AtomicLong();
    private static final RejectedExecutionHandler ABORT = new AbortPolicy();

    // The superclass needs these. Every method that would use them is overridden.
    private static final BlockingQueue<Runnable> UNUSED_QUEUE = new SynchronousQueue<>();
    private static final ThreadFactory UNUSED_FACTORY = worker -> {
        throw new AssertionError("the superclass must never start a thread");
    };

    final PoolCore core;
    final Diagnostics diagnostics;
    private @Nullable Pool view;

    /** See {@link ThreadPoolExecutor#ThreadPoolExecutor(int, int, long, TimeUnit, BlockingQueue)}. */
    public SluiceExecutor(
            int corePoolSize,
            int maximumPoolSize,
            long keepAliveTime,
            TimeUnit unit,
            BlockingQueue<Runnable> workQueue) {
        this(corePoolSize, maximumPoolSize, keepAliveTime, unit, workQueue, ABORT);
    }

    /** See {@link ThreadPoolExecutor#ThreadPoolExecutor(int, int, long, TimeUnit, BlockingQueue, ThreadFactory)}. */
    public SluiceExecutor(
            int corePoolSize,
            int maximumPoolSize,
            long keepAliveTime,
            TimeUnit unit,
            BlockingQueue<Runnable> workQueue,
            ThreadFactory threadFactory) {
        this(corePoolSize, maximumPoolSize, keepAliveTime, unit, workQueue, threadFactory, ABORT);
    }

    /** The same as the JDK's constructor with these parameters. */
    public SluiceExecutor(
            int corePoolSize,
            int maximumPoolSize,
            long keepAliveTime,
            TimeUnit unit,
            BlockingQueue<Runnable> workQueue,
            RejectedExecutionHandler handler) {
        this(corePoolSize, maximumPoolSize, keepAliveTime, unit, workQueue, Executors.defaultThreadFactory(), handler);
    }

    /** The same as the JDK's constructor with these parameters. */
    public SluiceExecutor(
            int corePoolSize,
            int maximumPoolSize,
            long keepAliveTime,
            TimeUnit unit,
            BlockingQueue<Runnable> workQueue,
            ThreadFactory threadFactory,
            RejectedExecutionHandler handler) {
        this(
                "sluice-" + UNNAMED.incrementAndGet(),
                corePoolSize,
                maximumPoolSize,
                keepAliveTime,
                unit,
                workQueue,
                threadFactory,
                handler);
    }

    /** Makes an executor that goes by {@code name} in messages and meters. Threads keep the JDK's default names. */
    public SluiceExecutor(
            String name,
            int corePoolSize,
            int maximumPoolSize,
            long keepAliveTime,
            TimeUnit unit,
            BlockingQueue<Runnable> workQueue) {
        this(
                name,
                corePoolSize,
                maximumPoolSize,
                keepAliveTime,
                unit,
                workQueue,
                Executors.defaultThreadFactory(),
                ABORT);
    }

    /** Makes an executor that goes by {@code name} in messages and meters. */
    public SluiceExecutor(
            String name,
            int corePoolSize,
            int maximumPoolSize,
            long keepAliveTime,
            TimeUnit unit,
            BlockingQueue<Runnable> workQueue,
            ThreadFactory threadFactory,
            RejectedExecutionHandler handler) {
        this(jdkSpec(
                ConfigChecks.checkName(name),
                new PoolConfigBuilder()
                        .coreThreads(corePoolSize)
                        .maxThreads(maximumPoolSize)
                        .keepAlive(duration(keepAliveTime, unit))
                        .queueCapacity(SluiceQueue.capacityOf(requireNonNull(workQueue, "workQueue")))
                        .onReject(JdkHandlers.fromJdk(handler))
                        .build(),
                requireNonNull(threadFactory, "threadFactory"),
                workQueue));
        diagnostics.start();
    }

    SluiceExecutor(PoolSpec spec) {
        super(0, 1, 0, TimeUnit.NANOSECONDS, UNUSED_QUEUE, UNUSED_FACTORY, ABORT);
        boolean mayHaveHooks = spec.jdkRules() && getClass() != SluiceExecutor.class;
        core = new PoolCore(spec, this, mayHaveHooks ? new ForwardingHooks() : SubclassHooks.NONE);
        diagnostics = new Diagnostics(core);
    }

    /** For {@link #asPool}: a second executor on the same core. */
    SluiceExecutor(SluiceExecutor other) {
        super(0, 1, 0, TimeUnit.NANOSECONDS, UNUSED_QUEUE, UNUSED_FACTORY, ABORT);
        core = other.core;
        diagnostics = other.diagnostics;
    }

    private static PoolSpec jdkSpec(
            String name, PoolConfig config, ThreadFactory factory, BlockingQueue<Runnable> queue) {
        return new PoolSpec(
                name,
                config,
                queue,
                SluiceQueue.claim(queue),
                factory,
                factory,
                null,
                true,
                false,
                true,
                Platform.system());
    }

    /**
     * This executor as a {@link Pool}, for statistics, listeners, metrics and {@code reconfigure}. Tasks submitted
     * through it get a {@code Pool}'s futures, and pass through the hooks but not through an overridden {@code execute}.
     */
    public Pool asPool() {
        synchronized (core) {
            if (view == null) {
                view = new PoolImpl(this);
            }
            return view;
        }
    }

    @Override
    public void execute(Runnable command) {
        core.submitter().execute(command);
    }

    @Override
    protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> callable) {
        return new TrackedFutureTask<>(callable);
    }

    @Override
    protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable runnable, T value) {
        return new TrackedFutureTask<>(Callables.of(runnable, value));
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return new Invocations(this, core.platform()).any(tasks, this::newTaskFor);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return new Invocations(this, core.platform()).any(tasks, this::newTaskFor, unit.toNanos(timeout));
    }

    @Override
    public void shutdown() {
        core.lifecycle().shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return core.lifecycle().shutdownNow(null);
    }

    /**
     * Shuts down and waits for the accepted tasks to finish. If the wait is interrupted, the executor is stopped and
     * its queued futures are cancelled. Called from one of its own tasks, it shuts down and does not wait.
     */
    @Override
    public void close() {
        if (isTerminated()) {
            return;
        }
        shutdown();
        if (!core.isOwnThread()) {
            Lifecycle.awaitClosed(this::awaitTermination, this::shutdownNow);
        }
    }

    @Override
    public boolean isShutdown() {
        return !core.isRunning();
    }

    @Override
    public boolean isTerminating() {
        PoolState state = core.state();
        return state == PoolState.SHUTDOWN || state == PoolState.STOP;
    }

    @Override
    public boolean isTerminated() {
        return core.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return core.lifecycle().awaitTermination(unit.toNanos(timeout));
    }

    /**
     * Sets whether this executor's threads, and those that use its {@link SluiceQueue} or wait for its futures, may spin
     * briefly before they park. It is on by default, and may be changed at any time.
     *
     * @see Sluice.Builder#spinning
     */
    public void setSpinning(boolean spinning) {
        core.context().spinner().setEnabled(spinning);
    }

    @Override
    public void setThreadFactory(ThreadFactory threadFactory) {
        core.threadFactory().set(requireNonNull(threadFactory, "threadFactory"));
    }

    @Override
    public ThreadFactory getThreadFactory() {
        return core.threadFactory().get();
    }

    @Override
    public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
        change(settings -> settings.onReject(JdkHandlers.fromJdk(handler)));
    }

    @Override
    public RejectedExecutionHandler getRejectedExecutionHandler() {
        return JdkHandlers.toJdk(core.config().rejectHandler());
    }

    @Override
    public void setCorePoolSize(int corePoolSize) {
        change(settings -> settings.coreThreads(corePoolSize));
    }

    @Override
    public int getCorePoolSize() {
        return core.config().coreThreads();
    }

    @Override
    public void setMaximumPoolSize(int maximumPoolSize) {
        change(settings -> settings.maxThreads(maximumPoolSize));
    }

    @Override
    public int getMaximumPoolSize() {
        return core.config().maxThreads();
    }

    @Override
    public void setKeepAliveTime(long time, TimeUnit unit) {
        change(settings -> settings.keepAlive(duration(time, unit)));
    }

    @Override
    public long getKeepAliveTime(TimeUnit unit) {
        return unit.convert(core.config().keepAlive());
    }

    @Override
    public void allowCoreThreadTimeOut(boolean value) {
        change(settings -> settings.coreThreadsTimeOut(value));
    }

    @Override
    public boolean allowsCoreThreadTimeOut() {
        return core.config().coreThreadsTimeOut();
    }

    @Override
    public boolean prestartCoreThread() {
        return core.prestartCoreThread();
    }

    @Override
    public int prestartAllCoreThreads() {
        int started = 0;
        while (core.prestartCoreThread()) {
            started++;
        }
        return started;
    }

    @Override
    public BlockingQueue<Runnable> getQueue() {
        return UnwrappingPriorityQueue.given(core.blockingQueue());
    }

    @Override
    public boolean remove(Runnable task) {
        return core.remover().remove(task);
    }

    @Override
    public void purge() {
        core.remover().purge();
    }

    @Override
    public int getPoolSize() {
        return core.threads();
    }

    @Override
    public int getActiveCount() {
        PoolStats stats = core.stats();
        return Math.min(stats.active(), stats.threads()); // A lane's tasks can be active without a thread.
    }

    @Override
    public int getLargestPoolSize() {
        return core.stats().largestThreads();
    }

    @Override
    public long getTaskCount() {
        long completed = core.endedOnWorkers();
        PoolStats stats = core.stats();
        return completed + stats.active() + stats.queued();
    }

    @Override
    public long getCompletedTaskCount() {
        return core.endedOnWorkers();
    }

    /** The JDK's text, with the pool's name at the end. */
    @Override
    public String toString() {
        PoolStats stats = core.stats();
        String state = switch (stats.state()) {
            case RUNNING -> "Running";
            case SHUTDOWN, STOP -> "Shutting down";
            case TERMINATED -> "Terminated";
        };
        return getClass().getName() + "@" + Integer.toHexString(hashCode()) + "[" + state + ", pool size = "
                + stats.threads() + ", active threads = " + stats.active() + ", queued tasks = " + stats.queued()
                + ", completed tasks = " + core.endedOnWorkers() + "] \"" + core.name() + "\"";
    }

    private void change(UnaryOperator<PoolConfig.Builder> edit) {
        core.reconfigure(current -> edit.apply(current.toBuilder()).build());
    }

    private static Duration duration(long time, TimeUnit unit) {
        checkArgument(time >= 0, "keepAliveTime is %s, but must not be negative. Use 0 to keep no idle thread.", time);
        return Duration.ofNanos(unit.toNanos(time));
    }

    private final class ForwardingHooks implements SubclassHooks {

        @Override
        public void beforeExecute(Thread thread, Runnable task) {
            SluiceExecutor.this.beforeExecute(thread, task);
        }

        @Override
        public void afterExecute(Runnable task, @Nullable Throwable thrown) {
            SluiceExecutor.this.afterExecute(task, thrown);
        }

        @Override
        public void terminated() {
            SluiceExecutor.this.terminated();
        }
    }
}
