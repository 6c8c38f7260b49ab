package dev.sluice.internal.lane;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.adaptive.Regulator;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.EnqueueTime;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.task.ExpirySweep;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.wait.Permits;
import dev.sluice.internal.wait.SplitPermits;
import dev.sluice.internal.worker.WorkerHandle;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A child executor whose tasks start in the order that they were enqueued. */
public class FifoLane extends AbstractChildExecutor<Runnable> implements SubmitTarget {

    protected final SegmentedQueue<Runnable> queue;
    private final Recorder recorder = new Recorder();
    private final ExpirySweep expirySweep;

    protected FifoLane(
            ParentPool pool,
            String name,
            UnaryOperator<PoolConfig> overlay,
            Function<ExecutorContext, Permits> newPermits,
            @Nullable LaneDispatcher shared) {
        super(pool, name, overlay, newPermits, shared);
        queue = pool.tokenQueue().newTaskQueue();
        expirySweep = new ExpirySweep(queue, () -> pool.alarmScheduler(ExpirySweep.SCHEDULER));
    }

    /** Makes a lane, and registers it with its pool. */
    public static FifoLane open(ParentPool pool, String name, UnaryOperator<PoolConfig> overlay) {
        FifoLane lane = new FifoLane(pool, name, overlay, FifoLane::newPermits, null);
        pool.register(lane);
        return lane;
    }

    /** A permit for each task that may wait, and one for each that may run. */
    static Permits newPermits(ExecutorContext context) {
        return new SplitPermits(context.spinner(), () -> {
            PoolConfig config = context.config();
            Regulator regulator = context.regulator();
            return Math.min(boundOf(config, regulator.limit(config)), regulator.mostUnfinished(config));
        });
    }

    @Override
    public AdmissionResult admit(Runnable task) {
        if (!tryAcquirePermit()) {
            return rejection();
        }
        try {
            enqueue(task);
        } catch (Error noMemory) {
            releasePermit();
            throw noMemory;
        }
        dispatcher.signal();
        return recheck(task);
    }

    @Override
    public final ExpirySweep expirySweep() {
        return expirySweep;
    }

    public final void enqueue(Runnable task) {
        queue.setRecordingTimes(context.listeners().isTiming());
        queue.offer(task);
    }

    @Override
    public final @Nullable AdmissionResult awaitRoom(Runnable task, long nanos) throws InterruptedException {
        return permits.available().await(() -> admit(task).unlessFull(), nanos);
    }

    @Override
    public @Nullable Runnable oldest() {
        return queue.peek();
    }

    @Override
    public final int queued(PoolConfig config, boolean full) {
        return Ints.saturatedCast(Math.max(queued(), full ? config.queueCapacity() : 0));
    }

    /** A lane can be full with none of its tasks running, so this names the limit on unfinished tasks. */
    @Override
    public String describeLoad(Rejection rejection) {
        PoolConfig limits = rejection.config();
        return rejection.reason() == RejectReason.FULL
                ? requireNonNullElse(
                        childBounds.describeLaneBound(),
                        "its unfinished tasks have reached " + limit() + " threads + " + limits.queueCapacity()
                                + " queueCapacity")
                : unfinished() + " unfinished";
    }

    @Override
    public final long queuedBehind(IndexedElement future) {
        return queue.offeredAfter(future);
    }

    @Override
    public final boolean remove(Runnable task, Ending ending) {
        return recordIf(tryRemove(task), ending);
    }

    @Override
    public final boolean evict(Runnable oldest) {
        return recordIf(queue.pollIfFirst(oldest), Ending.DISCARDED);
    }

    @Override
    protected boolean tryRemove(Runnable task) {
        return task instanceof TaskFuture<?> future ? queue.remove(future) : queue.removeSame(task);
    }

    @Override
    public Stream<Runnable> waitingTasks() {
        return Streams.stream(queue.cursor());
    }

    @Override
    public final LongStream oldestEnqueueTimes() {
        return LongStream.of(queue.cursor().nextEnqueueTime());
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        for (Cursor<Runnable> cursor = queue.cursor(); cursor.hasNext(); ) {
            Runnable task = cursor.next();
            if (filter.test(task) && cursor.tryRemove()) {
                endRemoved(task, ender);
            }
        }
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        for (Runnable task = pollNext(null); task != null; task = pollNext(null)) {
            endRemoved(task, ender);
        }
    }

    @Override
    public final boolean hasTask() {
        return peekNext() != null && !isStopping();
    }

    @Override
    public final boolean runNext(WorkerHandle worker) {
        Runnable task = state() == PoolState.STOP ? null : pollNext(worker.enqueueTime());
        if (task != null) {
            runTaken(worker, task);
        }
        return task != null;
    }

    protected @Nullable Runnable peekNext() {
        return queue.peek();
    }

    protected @Nullable Runnable pollNext(@Nullable EnqueueTime enqueueTime) {
        return queue.poll(enqueueTime);
    }

    protected void runTaken(WorkerHandle worker, Runnable task) {
        run(worker, task, recorder);
    }
}
