package dev.sluice;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.pool.Blueprint;
import dev.sluice.internal.pool.Hooks;
import dev.sluice.internal.pool.JdkHandlers;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.OrderedByTask;
import dev.sluice.internal.task.Invocations;
import dev.sluice.internal.task.TrackedFutureTask;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.watch.Diagnostics;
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
@SuppressWarnings({"this-escape", "try"}) // The manager keeps the reference, and calls nothing until a task arrives.
public class SluiceExecutor extends ThreadPoolExecutor implements AutoCloseable {

    private static final AtomicLong UNNAMED = new AtomicLong();
    private static final RejectedExecutionHandler ABORT = new AbortPolicy();

    // The superclass needs these. Every method that would use them is overridden.
    private static final BlockingQueue<Runnable> UNUSED_QUEUE = new SynchronousQueue<>();
    private static final ThreadFactory UNUSED_FACTORY = worker -> {
        throw new AssertionError("the inherited machinery must never start a thread");
    };

    final Manager manager;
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
        this(jdkBlueprint(
                Rules.checkName(name),
                PoolConfig.builder()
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

    SluiceExecutor(Blueprint blueprint) {
        super(0, 1, 0, TimeUnit.NANOSECONDS, UNUSED_QUEUE, UNUSED_FACTORY, ABORT);
        boolean mayHaveHooks = blueprint.jdkRules() && getClass() != SluiceExecutor.class;
        manager = new Manager(blueprint, this, mayHaveHooks ? new SubclassHooks() : Hooks.NONE);
        diagnostics = new Diagnostics(manager);
    }

    SluiceExecutor(SluiceExecutor other) {
        super(0, 1, 0, TimeUnit.NANOSECONDS, UNUSED_QUEUE, UNUSED_FACTORY, ABORT);
        manager = other.manager;
        diagnostics = other.diagnostics;
    }

    private static Blueprint jdkBlueprint(
            String name, PoolConfig config, ThreadFactory factory, BlockingQueue<Runnable> queue) {
        return new Blueprint(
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
        synchronized (manager) {
            if (view == null) {
                view = new BuiltPool(this);
            }
            return view;
        }
    }

    @Override
    public void execute(Runnable command) {
        manager.intake().execute(command);
    }

    @Override
    protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> callable) {
        return new TrackedFutureTask<>(callable);
    }

    @Override
    protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable runnable, T value) {
        return new TrackedFutureTask<>(Work.of(runnable, value));
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return new Invocations(this, manager.platform()).any(tasks, this::newCandidate);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return new Invocations(this, manager.platform()).any(tasks, this::newCandidate, unit.toNanos(timeout));
    }

    /** The future of one of {@code invokeAny}'s tasks. */
    <T extends @Nullable Object> RunnableFuture<T> newCandidate(Callable<T> task) {
        return newTaskFor(task);
    }

    @Override
    public void shutdown() {
        manager.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return manager.shutdownNow(null);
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
        if (!manager.isOwnThread()) {
            Closing.await(nanos -> awaitTermination(nanos, TimeUnit.NANOSECONDS), this::shutdownNow);
        }
    }

    @Override
    public boolean isShutdown() {
        return !manager.isRunning();
    }

    @Override
    public boolean isTerminating() {
        PoolState state = manager.state();
        return state == PoolState.SHUTDOWN || state == PoolState.STOP;
    }

    @Override
    public boolean isTerminated() {
        return manager.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return manager.awaitTermination(unit.toNanos(timeout));
    }

    @Override
    public void setThreadFactory(ThreadFactory threadFactory) {
        manager.setThreadFactory(requireNonNull(threadFactory, "threadFactory"));
    }

    @Override
    public ThreadFactory getThreadFactory() {
        return manager.threadFactory();
    }

    @Override
    public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
        change(settings -> settings.onReject(JdkHandlers.fromJdk(handler)));
    }

    @Override
    public RejectedExecutionHandler getRejectedExecutionHandler() {
        return JdkHandlers.toJdk(manager.config().rejectHandler());
    }

    @Override
    public void setCorePoolSize(int corePoolSize) {
        change(settings -> settings.coreThreads(corePoolSize));
    }

    @Override
    public int getCorePoolSize() {
        return manager.config().coreThreads();
    }

    @Override
    public void setMaximumPoolSize(int maximumPoolSize) {
        change(settings -> settings.maxThreads(maximumPoolSize));
    }

    @Override
    public int getMaximumPoolSize() {
        return manager.config().maxThreads();
    }

    @Override
    public void setKeepAliveTime(long time, TimeUnit unit) {
        change(settings -> settings.keepAlive(duration(time, unit)));
    }

    @Override
    public long getKeepAliveTime(TimeUnit unit) {
        return unit.convert(manager.config().keepAlive());
    }

    @Override
    public void allowCoreThreadTimeOut(boolean value) {
        change(settings -> settings.coreThreadsTimeOut(value));
    }

    @Override
    public boolean allowsCoreThreadTimeOut() {
        return manager.config().coreThreadsTimeOut();
    }

    @Override
    public boolean prestartCoreThread() {
        return manager.prestartCoreThread();
    }

    @Override
    public int prestartAllCoreThreads() {
        int started = 0;
        while (manager.prestartCoreThread()) {
            started++;
        }
        return started;
    }

    @Override
    public BlockingQueue<Runnable> getQueue() {
        return OrderedByTask.given(manager.blockingQueue());
    }

    @Override
    public boolean remove(Runnable task) {
        return manager.removals().remove(task);
    }

    @Override
    public void purge() {
        manager.removals().purge();
    }

    @Override
    public int getPoolSize() {
        return manager.threads();
    }

    @Override
    public int getActiveCount() {
        return manager.stats().active();
    }

    @Override
    public int getLargestPoolSize() {
        return manager.stats().largestThreads();
    }

    @Override
    public long getTaskCount() {
        long completed = manager.endedOnWorkers();
        PoolStats stats = manager.stats();
        return completed + stats.active() + stats.queued();
    }

    @Override
    public long getCompletedTaskCount() {
        return manager.endedOnWorkers();
    }

    /** The JDK's text, with the pool's name at the end. */
    @Override
    public String toString() {
        PoolStats stats = manager.stats();
        String state = switch (stats.state()) {
            case RUNNING -> "Running";
            case SHUTDOWN, STOP -> "Shutting down";
            case TERMINATED -> "Terminated";
        };
        return getClass().getName() + "@" + Integer.toHexString(hashCode()) + "[" + state + ", pool size = "
                + stats.threads() + ", active threads = " + stats.active() + ", queued tasks = " + stats.queued()
                + ", completed tasks = " + manager.endedOnWorkers() + "] \"" + manager.name() + "\"";
    }

    private void change(UnaryOperator<PoolConfig.Builder> edit) {
        manager.reconfigure(current -> edit.apply(current.toBuilder()).build());
    }

    private static Duration duration(long time, TimeUnit unit) {
        checkArgument(time >= 0, "keepAliveTime is %s, but must not be negative. Use 0 to keep no idle thread.", time);
        return Duration.ofNanos(unit.toNanos(time));
    }

    private final class SubclassHooks implements Hooks {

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
