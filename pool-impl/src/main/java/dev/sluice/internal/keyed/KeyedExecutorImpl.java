package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.api.internal.KeyedSettingsImpl;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.keyed.KeyScheduler.Reservation;
import dev.sluice.internal.lane.AbstractChildExecutor;
import dev.sluice.internal.lane.LaneDispatcher;
import dev.sluice.internal.lane.TimeSlice;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.wait.SplitPermits;
import dev.sluice.internal.worker.WorkerHandle;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tasks in order by key. The {@link KeyScheduler} keeps the order; this admits, runs and counts them. */
public final class KeyedExecutorImpl extends AbstractChildExecutor<KeyedTask> implements LaneDispatcher.Tasks {

    final KeyScheduler scheduler;

    private final KeyInterner tokens = new KeyInterner();
    private final LaneDispatcher dispatcher;

    private final int capacityPerKey;
    private final AfterFailure afterFailure;

    public KeyedExecutorImpl(ParentPool pool, String name, KeyedSettingsImpl settings) {
        super(
                pool,
                name,
                settings.overlay(),
                context -> new SplitPermits(context.spinner(), () -> boundOf(context.config(), 0)));
        capacityPerKey = settings.capacityPerKey();
        afterFailure = settings.afterFailure();
        dispatcher = new LaneDispatcher(pool, this);
        scheduler = new KeyScheduler(pool, tokens, dispatcher::signal);

        KeyedTask.linkHandles(this);
        pool.register(this);
    }

    // Admission.

    /** What stands for {@code key} until the caller {@linkplain #releaseToken releases} it. */
    public Object acquireToken(Object key) {
        if (KeyInterner.isOwnToken(key)) {
            return key;
        }
        requireNonNull(key, "key is null. Give one, or submit to the pool itself for a task that needs no order.");
        if (key.getClass().isArray()) {
            throw new IllegalArgumentException("key is a " + key.getClass().getSimpleName() + ", but must not be an"
                    + " array: equal arrays would count as different keys. Give an immutable copy of its contents, such"
                    + " as HexFormat.of().formatHex(bytes) for a byte[], or List.of(strings) for a String[].");
        }
        StackSpace.check();
        return tokens.acquire(key);
    }

    public void releaseToken(Object token) {
        tokens.release(token);
    }

    /** The way in for one task of the key whose token the caller holds. */
    public Submitter submitter(Object token) {
        return pool.submitterFor(new KeyedTask(this, token));
    }

    AdmissionResult admit(KeyedTask entry) {
        StackSpace.check();
        if (entry.claimed) { // It was taken back, and a reject handler offers it again. A claim is for good.
            return new AdmissionResult(isOpen() ? RejectReason.NO_THREAD : RejectReason.SHUTDOWN, 0, null);
        }
        if (!(capacityPerKey == PoolConfig.UNBOUNDED ? add(entry) : addWithinKey(entry))) {
            return rejection();
        }
        if (!isOpen()) {
            discardDormantOrDefer(); // Its key may be halted, and the shutdown have looked just before.
        }
        return recheck(entry);
    }

    private boolean add(KeyedTask entry) {
        if (!tryAcquirePermit()) {
            return false;
        }
        try {
            scheduler.add(entry);
        } catch (Throwable thrown) {
            releasePermit();
            throw thrown;
        }
        dispatcher.signal();
        return true;
    }

    private boolean addWithinKey(KeyedTask entry) {
        Reservation room = scheduler.addCounted(entry, pending -> {
            entry.foundKeyFull = pending >= capacityPerKey;
            if (entry.foundKeyFull || !permits.tryAcquire()) {
                return Reservation.FULL;
            }
            return isOpen() ? Reservation.TAKEN : Reservation.CLOSED;
        });
        if (room == Reservation.CLOSED) {
            releasePermit();
        }
        return room == Reservation.TAKEN;
    }

    @Override
    protected boolean tryRemove(KeyedTask entry) {
        return scheduler.takeOut(entry);
    }

    /** Waits at whichever of the two bounds refused the task last, so that a task that ends wakes one submitter. */
    @Nullable
    AdmissionResult awaitRoom(KeyedTask entry, long nanos) throws InterruptedException {
        if (capacityPerKey == PoolConfig.UNBOUNDED) {
            return awaitRoom(entry, entry.task(), nanos);
        }
        long start = context.platform().startOfWait(nanos);
        KeyQueue keyQueue = scheduler.startBlocking(entry.token);
        try {
            while (true) {
                boolean atKey = entry.foundKeyFull;
                EventCount room = atKey ? requireNonNull(keyQueue.room) : permits.available();
                AdmissionResult result = room.await(
                        () -> {
                            AdmissionResult latest = entry.admit(entry.task());
                            return entry.foundKeyFull == atKey ? latest.unlessFull() : latest;
                        },
                        context.platform().remaining(start, nanos));
                if (result == null || result.reason() != RejectReason.FULL) {
                    return result;
                }
            }
        } finally {
            scheduler.stopBlocking(keyQueue);
        }
    }

    // Running.

    @Override
    public boolean runNext(WorkerHandle worker) {
        if (state() == PoolState.STOP || !takeTurn(worker)) {
            return false;
        }
        if (afterFailure == AfterFailure.HALT && !isOpen()) {
            discardDormantOrDefer();
        }

        return true;
    }

    /** Returns false if no task could start. */
    private boolean takeTurn(WorkerHandle worker) {
        while (true) {
            Turn turn;
            KeyedTask first;
            try {
                turn = new Turn();
                first = scheduler.start();
            } catch (OutOfMemoryError e) {
                Backoff.afterError();
                continue;
            }
            if (first != null) {
                turn.take(worker, first);
            }
            return first != null;
        }
    }

    /** One {@link TimeSlice} of a worker's time, in which it ends a task and starts the next under one hold of the lock. */
    private final class Turn extends Recorder {
        private final TimeSlice slice = new TimeSlice(context.platform());
        private @Nullable KeyedTask running;

        void take(WorkerHandle worker, KeyedTask first) {
            long endsBefore = scheduler.ends();
            int ends = 0;
            for (KeyedTask next = first; next != null; ends++) {
                boolean goesOn = false;
                try {
                    goesOn = runKey(worker, next);
                    if (slice.timeIfSlow() > 0) {
                        sortIfMemory();
                    }
                } finally {
                    next = end(goesOn);
                }
            }
            scheduler.standByIfContended(endsBefore, ends);
        }

        /** Runs {@code first} and what is behind it in its mailbox. Returns false if the turn is over. */
        private boolean runKey(WorkerHandle worker, KeyedTask first) {
            for (KeyedTask entry = first; entry != null; entry = scheduler.startBehind(entry)) {
                running = entry;
                worker.enqueueTime().set(entry.arrival());
                run(worker, entry.task(), this);
                // A halt ends the turn, so that a shutdown discards that key's tasks before any can wait for them.
                if (entry.halts || slice.isOver() || !worker.mayContinue() || state() == PoolState.STOP) {
                    return false;
                }
            }
            return true;
        }

        private void sortIfMemory() {
            try {
                scheduler.sortAfter(slice.timeIfSlow());
            } catch (OutOfMemoryError e) {
                // Tasks that are not sorted still run, in order of arrival.
            }
        }

        private @Nullable KeyedTask end(boolean wantsMore) {
            for (boolean firstTry = true; ; firstTry = false) {
                try {
                    return scheduler.end(requireNonNull(running), wantsMore && firstTry);
                } catch (OutOfMemoryError e) {
                    Backoff.afterError();
                }
            }
        }

        /** For another thread, which reads it in a race. */
        Stream<KeyedTask> behindRunning() {
            KeyedTask seen = running;
            return seen == null ? Stream.empty() : Stream.ofNullable(seen.next);
        }

        /** Comes before the task's future completes, so that its caller finds the key as the task left it. */
        @Override
        protected void afterEnding(Ending ending) {
            KeyedTask entry = requireNonNull(running);
            if (ending == Ending.FAILED) {
                haltIfAsked(entry);
            }
            entry.finish();
            permits.release(1);
            if (capacityPerKey != PoolConfig.UNBOUNDED) {
                requireNonNull(entry.keyQueue).signalRoom();
            }
        }
    }

    // Halted keys.

    /** For a task that has failed and still holds its place. */
    void haltIfAsked(KeyedTask failed) {
        if (afterFailure == AfterFailure.HALT) {
            scheduler.halt(failed);
        }
    }

    public boolean resume(Object token) {
        StackSpace.check();
        if (!scheduler.resume(token)) {
            return false;
        }
        Throwable noThread = hasTask() ? pool.ensureWorker() : null;
        if (noThread == null || !scheduler.haltAgain(token)) {
            return true;
        }
        mayBeIdle();
        if (!isOpen()) {
            discardDormantOrDefer(); // The shutdown may have looked while the key was not halted.
        }
        throw new RejectedExecutionException(
                "\"" + name()
                        + "\" has no thread and could not start one, so the key stays halted. Resume it again later.",
                noThread);
    }

    public int pending(Object token) {
        StackSpace.check();
        return scheduler.pending(token);
    }

    public ImmutableSet<Object> haltedKeys() {
        StackSpace.check();
        return ImmutableSet.copyOf(scheduler.haltedKeys());
    }

    @Override
    protected void onShutdown() {
        wakeBlocked();
        discardDormant();
    }

    /** Those who wait for room in a key do not hear the branch's signal that it has been shut down. */
    private void wakeBlocked() {
        if (capacityPerKey != PoolConfig.UNBOUNDED) {
            scheduler.wakeBlocked();
        }
    }

    private void discardDormantOrDefer() {
        try {
            discardDormant();
        } catch (OutOfMemoryError e) {
            context.recovery().request();
        }
    }

    private void discardDormant() {
        if (afterFailure != AfterFailure.HALT || isStopping()) {
            return;
        }
        int discarded = removeFromBack(scheduler.dormant(), task -> {
            QueuedTasks.cancel(task);
            return Ending.DISCARDED;
        });
        if (discarded > 0) {
            Log.log(
                    Level.WARNING,
                    name(),
                    "discarded " + discarded + " tasks of halted keys, since it is shut down",
                    null);
        }
    }

    // Tasks that wait.

    @Override
    public Stream<Runnable> waitingTasks() {
        return scheduler.waiting().stream().map(KeyedTask::task);
    }

    @Override
    public LongStream oldestEnqueueTimes() {
        Stream<KeyedTask> behindRunning = pool.running()
                .filter(running -> running.context() == context)
                .flatMap(running -> running.recorder() instanceof Turn turn ? turn.behindRunning() : Stream.empty());
        return Stream.concat(scheduler.oldest().stream(), behindRunning).mapToLong(KeyedTask::arrival);
    }

    /** From the back, for the reason that {@link #removeFromBack} gives. */
    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        for (KeyedTask entry : Lists.reverse(scheduler.waiting())) {
            if (filter.test(entry.task()) && scheduler.takeOut(entry)) {
                endRemoved(entry.task(), ender);
            }
        }
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        wakeBlocked();
        removeFromBack(scheduler.waiting(), ender);
    }

    /**
     * Takes out those of {@code entries} that have not started, ends them in order, and returns how many. From the front
     * it would free each successor, which a worker could start, and that would leave a gap in the key's order.
     */
    @SuppressWarnings("try") // The deferral acts through the thread.
    private int removeFromBack(List<KeyedTask> entries, Function<Runnable, Ending> ender) {
        int firstTaken = entries.size();
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (scheduler.takeOut(entries.get(i))) {
                entries.set(--firstTaken, entries.get(i));
            }
        }
        Error failure = null;
        try (Callbacks deferral =
                Callbacks.defer(context.platform())) { // A callback that blocks must not keep the others from ending.
            for (int i = firstTaken; i < entries.size(); i++) {
                try {
                    endRemoved(entries.get(i).task(), ender);
                } catch (OutOfMemoryError e) {
                    failure = e; // The others are out too, and nobody else would end them.
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
        return entries.size() - firstTaken;
    }

    @Override
    public boolean isBusy() {
        return scheduler.holdsMoreThanDormant(permits);
    }

    int capacityPerKey() {
        return capacityPerKey;
    }

    @Override
    protected LaneDispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    public boolean hasTask() {
        return scheduler.hasTask() && !isStopping();
    }

    @Override
    public int limit() {
        return config().maxThreads();
    }
}
