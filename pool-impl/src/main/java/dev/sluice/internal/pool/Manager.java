package dev.sluice.internal.pool;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Throwables;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.queue.Channel;
import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Spinner;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's state and settings, and the parts that act on them.
 *
 * <pre>
 *   RUNNING  --shutdown()----&gt; SHUTDOWN     takes no task; the queue drains
 *   either   --shutdownNow()-&gt; STOP         interrupts the workers; hands the queue back
 *   either   -----------------&gt; TERMINATED   once it has no task and no thread
 * </pre>
 */
public final class Manager {
    static {
        Preload.run();
    }

    private final String name;
    private final Platform platform;
    private final boolean jdkRules;
    private final ThreadPoolExecutor face;
    private final Hooks hooks;
    private final Control control = new Control();
    private final Saturation saturation = new Saturation();
    private final Ledger ledger = new Ledger(null);
    private final Layers layers = new Layers(this);
    private final Clocks clocks;
    private final @Nullable TaskDecorator decorator;
    private final boolean spins;
    private final boolean virtual;
    private final Spinner resultSpinner;
    private final WorkQueue queue;
    private final Listeners listeners;
    private final Crew crew;
    private final Admission admission;
    private final Quiescence quiescence;
    private final Recovery recovery = new Recovery(this::wakeWorkers, this::repeatSteps);
    private final PoolLifecycle lifecycle;
    private final Intake intake;

    private final Pause pause = new Pause(this);

    private volatile PoolConfig config;
    private volatile Observer observer = Observer.NONE;

    public Manager(Blueprint blueprint, ThreadPoolExecutor face, Hooks hooks) {
        this.face = face;
        this.hooks = hooks;
        name = blueprint.name();
        platform = blueprint.platform();
        jdkRules = blueprint.jdkRules();
        config = blueprint.config();
        decorator = blueprint.decorator();
        spins = blueprint.spinning();
        virtual = blueprint.virtual();
        clocks = new Clocks(name, blueprint.clockFactory(), platform);
        resultSpinner = new Spinner(platform);
        Channel<Runnable> channel = blueprint.channel();
        queue = channel == null
                ? new ForeignQueue(this, blueprint.queue(), platform)
                : new NativeQueue(this, blueprint.queue(), channel);
        listeners = new Listeners(name, null, queue::setTiming);
        crew = new Crew(this, blueprint.threadFactory());
        admission = new Admission(this);
        quiescence = new Quiescence(this);
        lifecycle = new PoolLifecycle(this);
        intake = new Intake(new OwnQueue(this));
        if (queue instanceof NativeQueue own) {
            own.attach();
        }
        if (virtual && channel != null) {
            channel.notEmpty().wakeEagerly();
        }
        if (!spins) {
            resultSpinner.disable();
            if (channel != null) {
                channel.notEmpty().disableSpinning();
                channel.notFull().disableSpinning();
            }
        }
    }

    public String name() {
        return name;
    }

    public Intake intake() {
        return intake;
    }

    public PoolConfig config() {
        return config;
    }

    /** Applies {@code change} to the settings in force, all at once or, if anything throws, not at all. */
    public void reconfigure(UnaryOperator<PoolConfig> change) {
        Headroom.check();
        PoolConfig before;
        do {
            before = config;
        } while (!replaceConfig(before, change.apply(before)));
        announceChange();
    }

    /** Makes everybody look at the settings again, and acts on them. The change stands whatever happens here. */
    void announceChange() {
        try {
            signalChange();
        } catch (Error thrown) {
            recovery.request();
        }
    }

    private void signalChange() {
        wakeWorkers();
        queue.wakeSubmitters();
        crew.roster().forEach(worker -> worker.detention().report());
        for (Layer layer : layers.all()) {
            layer.poolChanged();
        }
        crew.hireIfShort();
        capacityFreed();
        observer.reconfigured();
    }

    /** Every step that {@link Recovery} may have to make up for. */
    private void repeatSteps() {
        lifecycle.repeat(Control.state(control.get()));
        for (Layer layer : layers.all()) {
            layer.recover();
        }
        signalChange();
        if (!isStopping()) {
            clocks.ensureThreads();
        }
    }

    private boolean replaceConfig(PoolConfig expected, PoolConfig replacement) {
        boolean[] replaced = {false};
        try {
            crew.resize(word -> {
                if (config.equals(expected)) {
                    if (replacement.queueCapacity() != expected.queueCapacity()) {
                        queue.resize(replacement.queueCapacity());
                    }
                    config = replacement;
                    replaced[0] = true;
                }
                return 0;
            });
        } finally {
            lifecycle.attempt();
        }
        return replaced[0];
    }

    public ThreadFactory threadFactory() {
        return crew.factory();
    }

    public void setThreadFactory(ThreadFactory factory) {
        crew.setFactory(factory);
    }

    public boolean prestartCoreThread() {
        Headroom.check();
        try {
            long seen = control.get();
            while (Control.isRunning(seen) && Control.workers(seen) < config.coreThreads()) {
                if (crew.hire(null, Control.workers(seen))) {
                    return true;
                }
                seen = control.get();
            }
            return false;
        } catch (Crew.StartFailure failure) {
            if (!(failure.reason() instanceof Crew.ThreadRefused)) {
                Throwables.throwIfUnchecked(failure.reason());
            }
            return false;
        }
    }

    /** Starts workers for tasks that were put in the queue behind the pool's back. */
    public void serveQueue() {
        crew.hireIfShort();
    }

    public void shutdown() {
        lifecycle.shutdown();
    }

    /** See {@link Lifecycle#shutdownNow}. */
    public List<Runnable> shutdownNow(@Nullable Runnable beforeInterrupts) {
        return lifecycle.shutdownNow(beforeInterrupts);
    }

    /** See {@link Lifecycle#change}. */
    public void asChangeOfState(Runnable steps) {
        lifecycle.change(steps);
    }

    public boolean isTerminated() {
        if (!isRunning()) {
            lifecycle.catchUp();
        }
        return lifecycle.isComplete();
    }

    public PoolState state() {
        return lifecycle.isComplete() ? PoolState.TERMINATED : Control.state(control.get());
    }

    public boolean awaitTermination(long nanos) throws InterruptedException {
        return lifecycle.await(nanos);
    }

    public boolean awaitIdle(long nanos) throws InterruptedException {
        checkState(
                !isWorkerThread(),
                "awaitIdle was called from a task of pool \"%s\", which would wait for itself. Call it from outside.",
                name);
        Headroom.check();
        recovery.runIfDue();
        return quiescence.await(nanos);
    }

    /** Whether termination would wait for the calling thread. */
    public boolean isOwnThread() {
        return isWorkerThread() || lifecycle.awaitsCaller();
    }

    private boolean isWorkerThread() {
        return crew.roster().workers().anyMatch(worker -> worker.thread() == Thread.currentThread());
    }

    public BlockingQueue<Runnable> blockingQueue() {
        return queue.asBlockingQueue();
    }

    public Removals removals() {
        return new Removals(this);
    }

    public PoolStats stats() {
        Headroom.check();
        return ledger.read(state(), crew.roster(), queue, layers, Times.ofPool(this));
    }

    public int threads() {
        return crew.roster().size();
    }

    /** The tasks that workers are done with, however they ended: what the JDK calls completed. */
    public long endedOnWorkers() {
        Roster roster = crew.roster();
        return IntStream.range(0, Tally.SHIFT).mapToLong(roster::ended).sum() + ledger.endedInShifts();
    }

    public void addListener(PoolListener listener) {
        listeners.add(listener);
    }

    public void removeListener(PoolListener listener) {
        listeners.remove(listener);
    }

    public Platform platform() {
        return platform;
    }

    Spinner resultSpinner() {
        return resultSpinner;
    }

    public boolean spins() {
        return spins;
    }

    boolean hasVirtualThreads() {
        return virtual;
    }

    public boolean isRunning() {
        return Control.isRunning(control.get());
    }

    public boolean isStopping() {
        return Control.isStopping(control.get());
    }

    /** For a layer that has taken a task: returns why the pool has no worker and cannot start one, if so. */
    public @Nullable Throwable ensureWorker() {
        return Control.workers(control.get()) > 0 ? null : crew.hireIfNone();
    }

    public void interruptWorkersIn(Layer layer) {
        crew.roster().forEach(worker -> worker.interruptIn(layer));
    }

    public Layers layers() {
        return layers;
    }

    public Clocks clocks() {
        return clocks;
    }

    public Pause pause() {
        return pause;
    }

    public void observe(Observer attached) {
        observer = attached;
    }

    Observer observer() {
        return observer;
    }

    /** Whether the last hooks have begun. */
    public boolean hasEnded() {
        return Control.hasEnded(control.get());
    }

    /** What the workers are running, read one by one. */
    public Stream<Running> running() {
        return crew.roster().workers().flatMap(worker -> Stream.ofNullable(worker.running()));
    }

    public Desk desk() {
        return intake.venue().desk();
    }

    @Nullable
    TaskDecorator decorator() {
        return decorator;
    }

    /** Called after a resize, and after a task has left other than for a worker. It tells all who may care, and never throws. */
    public void capacityFreed() {
        saturation.roomMade();
        queue.signalRoom();
        mayBeIdle();
    }

    /** For a change that frees no room: a blocked submitter that failed to start a thread must not wake itself. */
    void mayBeIdle() {
        quiescence.signal();
        lifecycle.attempt();
    }

    /** Makes every worker look at the state again. The touch reaches one that is just about to sleep. */
    void wakeWorkers() {
        control.touch();
        pause.wakeWorkers();
        queue.wakeWorkers(crew.roster());
    }

    /** As the JDK documents, a factory that returns null leaves the task queued. */
    boolean queuesWithoutThreads(Throwable startFailure) {
        return jdkRules && startFailure instanceof Crew.ThreadRefused;
    }

    public boolean followsJdkRules() {
        return jdkRules;
    }

    Control control() {
        return control;
    }

    WorkQueue queue() {
        return queue;
    }

    Crew crew() {
        return crew;
    }

    Admission admission() {
        return admission;
    }

    Quiescence quiescence() {
        return quiescence;
    }

    PoolLifecycle lifecycle() {
        return lifecycle;
    }

    public Recovery recovery() {
        return recovery;
    }

    Saturation saturation() {
        return saturation;
    }

    Ledger ledger() {
        return ledger;
    }

    Listeners listeners() {
        return listeners;
    }

    /** What a JDK reject handler is given as the executor. */
    public ThreadPoolExecutor face() {
        return face;
    }

    Hooks hooks() {
        return hooks;
    }
}
