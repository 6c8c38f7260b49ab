package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.internal.KeyedSettingsImpl;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.DetachedPlace;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.lane.AbstractChildExecutor;
import dev.sluice.internal.lane.TimeSlice;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.wait.Permits;
import dev.sluice.internal.wait.SplitPermits;
import dev.sluice.internal.worker.WorkerHandle;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The child executor behind a {@code KeyedExecutor}. It ties the order of keys to the permits and the life cycle. */
public final class KeyedCore extends AbstractChildExecutor<KeyedTask> {

    final KeyQueues queues;
    final KeyScheduler scheduler;
    final KeyBounds bounds;
    final boolean timesTasks;

    private final KeyInterner ids = new KeyInterner();
    private final HaltedKeys halted;
    private final boolean haltsKeys;

    public KeyedCore(ParentPool pool, String name, KeyedSettingsImpl settings) {
        this(pool, name, settings, new AtomicLong());
    }

    private KeyedCore(ParentPool pool, String name, KeyedSettingsImpl settings, AtomicLong haltedTasks) {
        super(pool, name, settings, context -> newPermits(context, haltedTasks), null);
        bounds = new KeyBounds(context, permits, childBounds, settings);
        haltsKeys = settings.afterFailure() == AfterFailure.HALT;
        KeyOrder order = settings.isOldestFirst() ? new KeyOrder.OldestFirst() : new KeyOrder.ByTime();
        timesTasks = order.timesTasks();
        queues = new KeyQueues(context.spinner(), ids, order, bounds.limitsEachKey, haltedTasks, dispatcher::signal);
        scheduler = new KeyScheduler(pool.tokenQueue().newTaskQueue(), queues, ids, context.spinner());
        halted = new HaltedKeys(queues);
        onSettings();
        pool.register(this);
    }

    @Override
    protected void onSettings() {
        queues.setThreadsPerKey(() -> ((KeyedSettingsImpl) context.overlay()).threadsPerKey());
        wakeBlockedSubmitters();
    }

    /** The tasks of halted keys have a second capacity to themselves, so that they take no room from the other keys. */
    private static Permits newPermits(ExecutorContext context, AtomicLong haltedTasks) {
        return new SplitPermits(context.spinner(), () -> {
            PoolConfig config = context.config();
            return boundOf(config, (int) Math.min(haltedTasks.get(), config.queueCapacity()));
        });
    }

    /** Something to do with a key's id. It is handed all that it needs, so that a lambda need not capture and allocate. */
    public interface KeyCall<A, R> {
        R apply(KeyedCore core, Object keyId, A argument);
    }

    /** Makes {@code call} with the {@linkplain KeyInterner id} of {@code key}, which is valid only meanwhile. */
    public <A, R> R withId(Object key, A argument, KeyCall<A, R> call) {
        Object keyId = ids.acquire(key);
        try {
            return call.apply(this, keyId, argument);
        } finally {
            ids.release(keyId);
        }
    }

    // Admission.

    /** A submitter for one task. */
    public Submitter submitter(Object keyId) {
        return pool.submitterFor(new KeyedSubmission(this, keyId));
    }

    AdmissionResult admit(KeyedSubmission task) {
        task.work = haltsKeys ? RepeatableWork.of(task.runnable()) : null;
        if (task.isRetry) {
            return admitRetry(task);
        }
        if (!(bounds.anyCanBeReached ? tryAddToKeyQueue(task) : tryAddIncoming(task))) {
            return rejection();
        }
        discardHaltedIfShutDown(); // Its key may be halted, and a shutdown have just missed it.
        return recheck(task);
    }

    private boolean tryAddIncoming(KeyedTask task) {
        if (!tryAcquirePermit()) {
            return false;
        }
        try {
            scheduler.addIncoming(task);
        } catch (Throwable thrown) {
            releasePermit();
            throw thrown;
        }
        dispatcher.signal();
        return true;
    }

    /** Acquires the permit under the lock, so that a submitter whose key is full never holds one that another needs. */
    private boolean tryAddToKeyQueue(KeyedSubmission task) {
        boolean acquired;
        boolean added;
        try (KeyQueues locked = queues.lock()) {
            KeyQueue queue = locked.getOrCreate(task.keyId);
            task.bound = bounds.reached(locked, queue);
            task.waitsForOwnKey = task.bound != null && (queue.halted || queue.pending() > 0);
            acquired = task.bound == null && childBounds.tryAcquire();
            added = acquired && isOpen();
            if (added) {
                locked.append(queue, task);
            }
            locked.update(queue);
        }
        if (acquired && !added) {
            releasePermit(); // Outside the lock, since it may terminate this executor and call its listeners.
        }
        return added;
    }

    @Nullable
    String describeLaneBound() {
        return childBounds.describeLaneBound();
    }

    /** Where submitters wait while the executor as a whole is full. */
    EventCount room() {
        return permits.available();
    }

    // Running.

    @Override
    public boolean hasTask() {
        return scheduler.hasTask() && !isStopping();
    }

    @Override
    public boolean runNext(WorkerHandle worker) {
        if (state() == PoolState.STOP || !SliceRunner.runSlice(this, worker)) {
            return false;
        }
        discardHaltedIfShutDown();
        return true;
    }

    /** Updates a task's key before the task's future completes, so that its caller finds the key as the task left it. */
    final class KeyRecorder extends Recorder {
        private final TimeSlice slice;
        private @Nullable KeyedTask running;
        private boolean haltedKey;

        KeyRecorder(TimeSlice slice) {
            this.slice = slice;
        }

        void run(WorkerHandle worker, KeyedTask task) {
            running = task;
            worker.enqueueTime().set(task.enqueueTime);
            KeyedCore.this.run(worker, task.runnable(), this);
            if (!task.detached) {
                announceIfHalted(task);
            }
        }

        /** Only after the task's future has completed, since a listener may wait for that. */
        private void announceIfHalted(KeyedTask task) {
            if (haltedKey) {
                haltedKey = false;
                announceHalt(task);
            }
        }

        @Override
        public void recordEnding(Ending ending) {
            KeyedTask task = requireNonNull(running);
            if (ending == Ending.FAILED || (task.isRetry && ending != Ending.COMPLETED)) {
                haltedKey = haltIfWanted(task);
            }
            task.markFinished();
            permits.release(1);
            if (bounds.limitsEachKey) {
                requireNonNull(task.keyQueue).onTaskFinished();
            }
        }

        /** A slice ends when its task detaches, so this recorder stays that task's. */
        @Override
        public DetachedPlace newDetachedPlace(TaskFuture<?> future) {
            KeyedTask task = requireNonNull(running);
            long start = slice.lapStart();
            return new Place(future, this) {
                @Override
                public void hold() {
                    task.detached = true;
                    super.hold();
                }

                @Override
                public void release() {
                    announceIfHalted(task);
                    long nanos = context.platform().nanoTime() - start;
                    if (!bounds.anyCanBeReached) { // Otherwise there is no incoming queue.
                        scheduler.distributeAfterSlowTasks(nanos);
                    }
                    scheduler.end(task, nanos, false);
                    discardHaltedIfShutDown();
                    super.release();
                }
            };
        }
    }

    // Halted keys.

    /** For a running task that has failed. Returns whether this call halted its key. */
    boolean haltIfWanted(KeyedTask task) {
        return haltsKeys && halted.halt(task);
    }

    void announceHalt(KeyedTask failed) {
        signalRoom(); // The key's waiting tasks no longer count against the others.
        context.listeners().keyHalted(KeyInterner.keyOf(failed.keyId));
    }

    @Override
    public List<Object> haltedKeyList() {
        return halted.keys();
    }

    public Optional<CompletableFuture<?>> retry(Object keyId) {
        StackSpace.check();
        RepeatableWork work = halted.failedWork(keyId);
        if (work == null) {
            return Optional.empty();
        }
        KeyedSubmission task = new KeyedSubmission(this, keyId);
        task.isRetry = true;
        task.retried = work;
        CompletableFuture<?> future = work.submitTo(pool.submitterFor(task));
        return task.retried == null ? Optional.empty() : Optional.of(future);
    }

    /** If the key has been resumed or retried meanwhile, the task is dropped. Its caller has not yet seen its future. */
    @SuppressWarnings("ReferenceEquality") // It asks whether this is still the same failure.
    private AdmissionResult admitRetry(KeyedSubmission task) {
        boolean added;
        try (KeyQueues locked = queues.lock()) {
            KeyQueue queue = locked.get(task.keyId);
            if (queue == null || !queue.halted || queue.failedWork != task.retried) {
                task.retried = null;
                return AdmissionResult.ACCEPTED;
            }
            childBounds.acquireBeyondBounds();
            added = isOpen();
            if (added) {
                locked.prepend(queue, task);
                queue.halted = false;
                locked.update(queue);
                queue.signalRoom();
            }
        }
        if (!added) {
            releasePermit();
            return rejection();
        }
        AdmissionResult result = recheck(task);
        discardHaltedIfShutDown(); // Taking the retry back halts its key again.
        return result;
    }

    public ImmutableSet<Object> haltedKeys() {
        StackSpace.check();
        return ImmutableSet.copyOf(halted.keys());
    }

    public boolean resume(Object keyId) {
        StackSpace.check();
        if (!halted.resume(keyId)) {
            return false;
        }
        Throwable noThread = hasTask() ? pool.ensureWorker() : null;
        if (noThread == null || !halted.undoResume(keyId)) {
            return true;
        }
        checkIdle();
        discardHaltedIfShutDown(); // A shutdown may have come while the key was not halted.
        String why = "has no thread and could not start one, so the key stays halted. Resume it again later.";
        throw new RejectedExecutionException("\"" + context.name() + "\" " + why, noThread);
    }

    /** The tasks of halted keys hold permits, but need no worker. */
    @Override
    public boolean isBusy() {
        try (KeyQueues locked = queues.lock()) {
            return permits.held() > locked.haltedTasks() || hasDetachedTasks();
        }
    }

    void discardHaltedIfShutDown() {
        try {
            if (!isOpen()) {
                discardHalted();
            }
        } catch (OutOfMemoryError e) {
            context.recovery().request();
        }
    }

    private void discardHalted() {
        if (!haltsKeys || isStopping()) { // shutdownNow hands them back.
            return;
        }
        int discarded = removeNewestFirst(halted.tasks(), task -> {
            QueuedTasks.cancel(task);
            return Ending.DISCARDED;
        });
        if (discarded > 0) {
            String message = "discarded " + discarded + " tasks of halted keys, since it is shut down";
            Log.log(Level.WARNING, context.name(), message, null);
        }
    }

    // Removal.

    @Override
    protected void onShutdown() {
        wakeBlockedSubmitters();
        discardHalted();
    }

    /** The life cycle wakes only those who wait for a permit. */
    private void wakeBlockedSubmitters() {
        if (bounds.anyCanBeReached) {
            queues.wakeBlockedSubmitters();
        }
    }

    @Override
    protected boolean tryRemove(KeyedTask task) {
        return scheduler.remove(task);
    }

    /** Newest first, for the reason that {@link #removeNewestFirst} gives. */
    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        for (KeyedTask task : Lists.reverse(scheduler.waiting())) {
            if (filter.test(task.runnable()) && scheduler.remove(task)) {
                endRemoved(task.runnable(), ender);
            }
        }
        discardHaltedIfShutDown(); // Removing a retry halts its key again.
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        wakeBlockedSubmitters();
        removeNewestFirst(scheduler.waiting(), ender);
    }

    /**
     * Removes those of {@code tasks} that have not started, then ends them in order, and returns how many. Removing the
     * oldest first would let a worker start its successor, and so leave a gap in the key's order.
     */
    @SuppressWarnings("try") // The deferral acts through the thread.
    private int removeNewestFirst(List<KeyedTask> tasks, Function<Runnable, Ending> ender) {
        int firstRemoved = tasks.size(); // The removed tasks gather at the list's end, which allocates nothing.
        for (int i = tasks.size() - 1; i >= 0; i--) {
            if (scheduler.remove(tasks.get(i))) {
                tasks.set(--firstRemoved, tasks.get(i));
            }
        }
        Error failure = null;
        try (Callbacks deferral = Callbacks.defer(context.platform())) { // A callback that blocks holds up no ending.
            for (int i = firstRemoved; i < tasks.size(); i++) {
                try {
                    endRemoved(tasks.get(i).runnable(), ender);
                } catch (OutOfMemoryError e) {
                    failure = e; // The rest have been removed too, and no other thread would end them.
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
        return tasks.size() - firstRemoved;
    }

    // Statistics.

    public int pending(Object keyId) {
        StackSpace.check();
        return scheduler.pending(keyId);
    }

    @Override
    public Stream<Runnable> waitingTasks() {
        return scheduler.waiting().stream().map(KeyedTask::runnable);
    }

    /** A key that is running is in no list, so its next task is found through its worker, by racy reads. */
    @Override
    public LongStream oldestEnqueueTimes() {
        Stream<KeyedTask> behindRunning = pool.running()
                .filter(running -> running.context() == context)
                .flatMap(running ->
                        Stream.ofNullable(running.recorder() instanceof KeyRecorder own ? own.running : null))
                .flatMap(task -> Stream.ofNullable(task.keyQueue))
                .flatMap(queue -> Stream.ofNullable(queue.firstWaiting()));
        return Stream.concat(scheduler.oldest().stream(), behindRunning).mapToLong(task -> task.enqueueTime);
    }
}
