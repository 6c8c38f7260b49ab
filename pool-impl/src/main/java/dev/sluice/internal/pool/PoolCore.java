package dev.sluice.internal.pool;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.engine.Admission;
import dev.sluice.internal.engine.ReusedThreads;
import dev.sluice.internal.engine.ThreadPerTask;
import dev.sluice.internal.engine.WorkerManager;
import dev.sluice.internal.engine.WorkerSetup;
import dev.sluice.internal.engine.WorkerThreadFactory;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.Lifecycle;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.executor.Recovery;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.queue.BlockingSegmentedQueue;
import dev.sluice.internal.queue.QueueOwner;
import dev.sluice.internal.submit.SubmitRules;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.ExpirySweep;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.worker.ExitingThreads;
import dev.sluice.internal.worker.RunningTask;
import dev.sluice.internal.worker.SubclassHooks;
import dev.sluice.internal.worker.WorkerSet;
import dev.sluice.internal.worker.WorkerState;
import dev.sluice.internal.workqueue.BlockingQueueAdapter;
import dev.sluice.internal.workqueue.SluiceQueueAdapter;
import dev.sluice.internal.workqueue.TokenQueue;
import dev.sluice.internal.workqueue.WorkQueue;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pool: it puts the parts together, and has the operations that the public classes and diagnostics call. No part
 * knows this class. They announce changes through {@link PoolSignals}, and children see only {@link ParentPool}.
 */
public final class PoolCore implements ParentPool, PoolSignals {

    static {
        Preload.run();
    }

    private final PoolControl control;
    private final ExecutorContext context;
    private final WorkQueue queue;
    private final WorkerSet workers;
    private final WorkerThreadFactory threadFactory;
    private final WorkerManager manager;
    private final AlarmSchedulers alarms;
    private final Quiescence quiescence;
    private final PoolLifecycle lifecycle;
    private final StatsReader statsReader;
    private final LoadSampler sampler;
    private final TaskRemover remover;
    private final SubmitRules rules;
    private final Submitter submitter;
    private final @Nullable LaneBound laneBound;
    private final ChildRegistry children = new ChildRegistry();

    private final Recovery recovery = new Recovery(this::wakeWorkers, this::repeatSteps);

    private volatile DiagnosticsHook diagnostics = DiagnosticsHook.NONE;

    /** {@code executor} is the object that users hold. Nothing is called on it here. */
    public PoolCore(PoolSpec spec, ThreadPoolExecutor executor, SubclassHooks hooks) {
        control = new PoolControl(spec.config(), spec.platform());
        workers = new WorkerSet(spec.threadPerTask(), spec.platform());
        BlockingSegmentedQueue<Runnable> builtIn = spec.builtInQueue();
        queue = builtIn == null
                ? new BlockingQueueAdapter(
                        spec.name(), spec.queue(), control, workers, this, spec.platform(), spec.threadPerTask())
                : new SluiceQueueAdapter(spec.queue(), builtIn, control, workers, this, recovery);
        AdaptiveSpinner spinner = builtIn == null
                ? new AdaptiveSpinner(spec.platform())
                : builtIn.slots().spinner();
        spinner.setEnabled(spec.spinning());
        context = new ExecutorContext(spec.name(), control, spinner, recovery, queue::setTiming);
        alarms = new AlarmSchedulers(spec.name(), spec.alarmThreadFactory(), spinner);
        laneBound = spec.config().totalLaneCapacity() == PoolConfig.UNBOUNDED ? null : new LaneBound(context, children);
        threadFactory = new WorkerThreadFactory(spec.threadFactory());
        ExitingThreads exiting = new ExitingThreads(spec.platform());
        WorkerSetup setup = new WorkerSetup(context, queue, workers, exiting, threadFactory, this, hooks);
        manager = spec.threadPerTask() ? new ThreadPerTask(setup) : new ReusedThreads(setup);
        quiescence = new Quiescence(control, queue, workers, manager, children, EventCount.plain(spec.platform()));
        lifecycle = new PoolLifecycle(setup, children, alarms);
        statsReader = new StatsReader(context, queue, workers, children);
        sampler = new LoadSampler(setup, children, alarms, this::followRegulator);
        remover = new TaskRemover(context, queue, children, this);
        rules = new SubmitRules(
                spec.decorator(),
                alarms::forDeadlines,
                executor,
                spec.jdkRules(),
                this,
                full -> diagnostics.rejectedAsFull(full));
        ExpirySweep sweep = builtIn == null ? null : new ExpirySweep(builtIn.slots(), alarms::forSweeps);
        submitter = submitterFor(new Admission(setup, manager, sweep, spec.jdkRules()));
        if (builtIn != null) { // Last, since from here on any user of the queue can set off a signal.
            builtIn.setOwner((QueueOwner) queue);
        }
    }

    // Signals. Each goes to all the parts that wait for it.

    @Override
    public void capacityFreed() {
        queue.signalRoom();
        checkIdle();
    }

    @Override
    public void checkIdle() {
        quiescence.signal();
        lifecycle.tryTerminate();
    }

    @Override
    public void workerBusy() {
        sampler.onWorkerBusy();
    }

    @Override
    public void startWorkersIfNeeded() {
        manager.startIfNeeded();
    }

    @Override
    public void taskLeftBehind() {
        lifecycle.taskLeftBehind();
    }

    // Tasks.

    public Submitter submitter() {
        return submitter;
    }

    public TaskRemover remover() {
        return remover;
    }

    public BlockingQueue<Runnable> blockingQueue() {
        return queue.asBlockingQueue();
    }

    public boolean prestartCoreThread() {
        return manager.prestartCoreThread();
    }

    public boolean awaitIdle(long nanos) throws InterruptedException {
        checkState(
                workers.current() == null && !isFinishingDetachedTask(),
                "awaitIdle was called from a task of pool \"%s\", which would wait for itself. Call it from outside.",
                name());
        StackSpace.check();
        recovery.runIfDue();
        return quiescence.await(nanos);
    }

    // Settings.

    public String name() {
        return context.name();
    }

    public PoolConfig config() {
        return control.config();
    }

    public Platform platform() {
        return context.platform();
    }

    public WorkerThreadFactory threadFactory() {
        return threadFactory;
    }

    public ThreadPoolExecutor executor() {
        return rules.executor();
    }

    public boolean followsJdkRules() {
        return rules.jdkRules();
    }

    /** Applies {@code change} to the settings in force: all at once or, if anything throws, not at all. */
    public void reconfigure(UnaryOperator<PoolConfig> change) {
        StackSpace.check();
        PoolConfig before;
        do {
            before = control.config();
        } while (!manager.replaceConfig(before, change.apply(before)));
        applySettingsOrRecover();
    }

    /** The bound on the queue changes often, and for that alone no idle worker is woken. */
    private void followRegulator() {
        int limit = control.limit();
        if (!manager.followRegulator()) {
            return;
        }
        if (control.limit() != limit) {
            applySettingsOrRecover();
        } else {
            startWorkersIfNeeded(); // A pool that grows when its queue is full may now be able to.
            capacityFreed();
        }
    }

    public boolean hasBuiltInQueue() {
        return queue instanceof SluiceQueueAdapter;
    }

    public void setPaused(boolean paused) {
        StackSpace.check();
        if (control.setPaused(paused)) {
            applySettingsOrRecover();
        }
    }

    public boolean isPaused() {
        return control.isPaused();
    }

    /** The change has been made, so its caller must not get an error. */
    private void applySettingsOrRecover() {
        try {
            applySettings();
        } catch (Error thrown) {
            recovery.request();
        }
    }

    private void applySettings() {
        manager.followRegulator(); // A new maxWait gives a new bound.
        workers.forEach(worker -> worker.callbacks().report()); // The pool may have become able to grow.
        lifecycle.applyState();
        capacityFreed();
        sampler.onSettings(context);
        children.all().forEach(child -> sampler.onSettings(child.context()));
        diagnostics.reconfigured();
    }

    private void wakeWorkers() {
        lifecycle.wakeWorkers();
    }

    /** Every step that {@link Recovery} may have to make up for. */
    private void repeatSteps() {
        lifecycle.recover(PoolControl.state(control.get()));
        for (ChildExecutor child : children.all()) {
            child.recover();
        }
        applySettings();
        if (!control.isStopping()) {
            alarms.ensureThreads();
        }
    }

    // Life cycle.

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    public PoolState state() {
        return lifecycle.state();
    }

    public boolean isRunning() {
        return control.isRunning();
    }

    /** Whether the last task and worker are gone. The last hooks and listeners may not have run yet. */
    public boolean hasEnded() {
        return control.hasEnded();
    }

    public boolean isTerminated() {
        if (!isRunning()) {
            lifecycle.helpTerminate();
        }
        return lifecycle.isTerminated();
    }

    /** Whether termination waits for the calling thread. */
    public boolean isOwnThread() {
        return lifecycle.waitsForCurrentThread() || isFinishingDetachedTask();
    }

    private boolean isFinishingDetachedTask() {
        return Iterables.any(children.all(), ChildExecutor::isCurrentThreadFinishing);
    }

    // Statistics and diagnostics.

    public PoolStats stats() {
        StackSpace.check();
        return statsReader.ofPool(state());
    }

    public int threads() {
        return workers.size();
    }

    public long endedOnWorkers() {
        return statsReader.endedOnWorkers();
    }

    public List<ChildExecutor> children() {
        return children.all();
    }

    /** Whether any of the users' code that an alarm has set off is waiting or running. */
    public boolean hasCallbacks() {
        return alarms.hasCallbacks();
    }

    public void setDiagnostics(DiagnosticsHook hook) {
        diagnostics = hook;
    }

    /** Like {@link #alarmScheduler}, on a daemon thread that keeps neither the pool nor the JVM alive. */
    public AlarmScheduler daemonAlarmScheduler(String name) {
        return alarms.named(name, platform()::newDaemon);
    }

    // For child executors.

    @Override
    public ExecutorContext context() {
        return context;
    }

    @Override
    public TokenQueue tokenQueue() {
        return queue.tokenQueue();
    }

    @Override
    public @Nullable LaneBound laneBound() {
        return laneBound;
    }

    @Override
    public Submitter submitterFor(SubmitTarget target) {
        return new Submitter(target, rules);
    }

    @Override
    public AlarmScheduler alarmScheduler(String name) {
        return alarms.named(name);
    }

    @Override
    public void register(ChildExecutor child) {
        StackSpace.check();
        children.add(child);
        settingsChanged(child); // Also, a shutdown may have gone through the children just before this one was added.
    }

    @Override
    public void settingsChanged(ChildExecutor child) {
        try {
            child.poolChanged();
            sampler.onSettings(child.context());
        } catch (Error noMemory) {
            recovery.request();
        }
    }

    @Override
    public void unregister(ChildExecutor child) {
        children.remove(child);
    }

    @Override
    public @Nullable Throwable ensureWorker() {
        return manager.ensureWorker();
    }

    @Override
    public void interruptWorkersIn(ChildExecutor child) {
        workers.forEach(worker -> worker.interruptIfIn(child));
    }

    @Override
    public boolean isCurrentWorkerIn(ChildExecutor child) {
        WorkerState self = workers.current();
        return self != null && self.interruptGuard().scope() == child;
    }

    @Override
    public Stream<RunningTask> running() {
        return workers.running();
    }

    @Override
    public PoolStats statsOf(ChildExecutor child) {
        return statsReader.ofChild(child);
    }
}
