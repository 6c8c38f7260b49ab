package dev.sluice.internal.lane;

import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.EnqueueTime;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.worker.WorkerHandle;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A branch whose tasks go first in, first out: a lane, a level of priority, or the timers that are due. */
public class FifoLane extends AbstractChildExecutor implements SubmitTarget, EndingRecorder, LaneDispatcher.Tasks {

    protected final SegmentedQueue<Runnable> waiting;
    private final LaneDispatcher dispatcher;

    /** With no {@code shared} relay, it has its own. */
    @SuppressWarnings("this-escape") // The relay calls nothing until a task arrives.
    protected FifoLane(
            ParentPool pool, String name, UnaryOperator<PoolConfig> overlay, @Nullable LaneDispatcher shared) {
        super(pool, name, overlay);
        waiting = pool.tokenQueue().newTaskQueue();
        dispatcher = shared == null ? new LaneDispatcher(pool, this) : shared;
    }

    public static FifoLane lane(ParentPool pool, String name, UnaryOperator<PoolConfig> overlay) {
        FifoLane lane = new FifoLane(pool, name, overlay, null);
        lane.open();
        return lane;
    }

    @Override
    protected long bound() {
        PoolConfig config = config();
        return boundOf(config, config.maxThreads());
    }

    @Override
    protected final LaneDispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    public AdmissionResult admitNew(Runnable task) {
        StackSpace.check();
        return admit(task);
    }

    @Override
    public AdmissionResult admit(Runnable task) {
        BooleanSupplier takeBack = () -> takeOut(task); // First, since it allocates.
        Reservation room = reserve();
        if (room == Reservation.TAKEN) {
            try {
                enqueue(task);
            } catch (Error noMemory) {
                releaseAndSignal(1);
                throw noMemory;
            }
            dispatcher.signal();
        }
        return confirm(room, takeBack);
    }

    public final void enqueue(Runnable task) {
        waiting.setRecordingTimes(context.listeners().isTiming());
        waiting.offer(task);
    }

    @Override
    public final @Nullable AdmissionResult awaitRoom(Runnable task, long nanos) throws InterruptedException {
        return awaitRoom(this, task, nanos);
    }

    @Override
    public @Nullable Runnable oldest() {
        return waiting.peek();
    }

    @Override
    public final int queued(PoolConfig config, boolean full) {
        return Ints.saturatedCast(Math.max(queued(), full ? config.queueCapacity() : 0));
    }

    /** A lane can be full with none of its tasks running, so this gives the sum that met the bound. */
    @Override
    public String describeLoad(Rejection rejection) {
        PoolConfig limits = rejection.config();
        return rejection.reason() == RejectReason.FULL
                ? "its unfinished tasks have reached " + limits.maxThreads() + " threads + " + limits.queueCapacity()
                        + " queueCapacity"
                : unfinished() + " unfinished";
    }

    @Override
    public final long queuedBehind(IndexedElement future) {
        return waiting.offeredAfter(future);
    }

    @Override
    public final boolean remove(Runnable task, Ending ending) {
        boolean removed = takeOut(task);
        if (removed) {
            endRemoved(ending);
        }
        return removed;
    }

    @Override
    public final boolean evict(Runnable oldest) {
        boolean evicted = waiting.pollIfFirst(oldest);
        if (evicted) {
            endRemoved(Ending.DISCARDED);
            permits.noteReturned();
        }
        return evicted;
    }

    protected boolean takeOut(Runnable task) {
        return task instanceof TaskFuture<?> future ? waiting.remove(future) : waiting.removeSame(task);
    }

    @Override
    public Stream<Runnable> waitingTasks() {
        return Streams.stream(waiting.cursor());
    }

    @Override
    public final LongStream oldestEnqueueTimes() {
        return LongStream.of(waiting.cursor().nextEnqueueTime());
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        for (Cursor<Runnable> cursor = waiting.cursor(); cursor.hasNext(); ) {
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
    public final int limit() {
        return config().maxThreads();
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
        return waiting.peek();
    }

    protected @Nullable Runnable pollNext(@Nullable EnqueueTime enqueueTime) {
        return waiting.poll(enqueueTime);
    }

    protected void runTaken(WorkerHandle worker, Runnable task) {
        run(worker, task, this);
    }

    @Override
    public final void recordEnding(Ending ending) {
        context.counters().countEndingOnWorker(ending);
        releasePermits(1);
    }
}
