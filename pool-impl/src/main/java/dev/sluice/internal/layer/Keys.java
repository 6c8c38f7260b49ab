package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Ending;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.pool.Account;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Relay;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.pool.Slice;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.task.Callbacks;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.wait.Backoff;
import dev.sluice.internal.wait.Courtesy;
import dev.sluice.internal.wait.Flow;
import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Log;
import dev.sluice.internal.wait.Waiters;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tasks in order by key. The {@link Mailroom} keeps the order; this admits, runs and counts them. */
public final class Keys extends Branch implements Relay.Source {

    /** A turn that takes the lock this often spends more on that, if it is shared, than on its tasks. */
    private static final int MANY_LOCKS = 16;

    final Mailroom mailroom;

    private final KeyTokens tokens = new KeyTokens();
    private final Relay relay;
    private final Courtesy courtesy;
    private final int capacityPerKey;
    private final AfterFailure afterFailure;

    public Keys(Manager manager, String name, KeyedSettings settings) {
        super(manager, name, settings.overlay());
        capacityPerKey = settings.capacityPerKey();
        afterFailure = settings.afterFailure();
        relay = new Relay(manager, this);
        mailroom = new Mailroom(manager, tokens, relay::signal);
        courtesy = new Courtesy(manager.platform(), new Flow(mailroom::ended, quota::held));
        Entry.linkHandles(this);
        open();
    }

    // Admission.

    /** What stands for {@code key} until the caller {@linkplain #releaseToken releases} it. */
    public Object acquireToken(Object key) {
        if (KeyTokens.isOwnToken(key)) {
            return key;
        }
        requireNonNull(key, "key is null. Give one, or submit to the pool itself for a task that needs no order.");
        if (key.getClass().isArray()) {
            throw new IllegalArgumentException("key is a " + key.getClass().getSimpleName() + ", but must not be an"
                    + " array: equal arrays would count as different keys. Give an immutable copy of its contents, such"
                    + " as HexFormat.of().formatHex(bytes) for a byte[], or List.of(strings) for a String[].");
        }
        Headroom.check();
        return tokens.acquire(key);
    }

    public void releaseToken(Object token) {
        tokens.release(token);
    }

    /** The way in for one task of the key whose token the caller holds. */
    public Intake intake(Object token) {
        return new Intake(new Entry(this, token));
    }

    Verdict admit(Entry entry) {
        Headroom.check();
        if (entry.claimed) { // It was taken back, and a reject handler offers it again. A claim is for good.
            return new Verdict(isOpen() ? RejectReason.NO_THREAD : RejectReason.SHUTDOWN, 0, null);
        }
        BooleanSupplier takeBack = () -> mailroom.takeOut(entry); // Allocated while nothing has changed.
        Room room = capacityPerKey == PoolConfig.UNBOUNDED ? add(entry) : addWithinKey(entry);
        if (room == Room.TAKEN && !isOpen()) {
            discardDormantOrDefer(); // Its key may be halted, and the shutdown have looked just before.
        }
        return verdict(room, takeBack);
    }

    private Room add(Entry entry) {
        Room room = reserve();
        if (room == Room.TAKEN) {
            try {
                mailroom.add(entry);
            } catch (Throwable thrown) {
                release(1);
                throw thrown;
            }
            relay.signal();
        }
        return room;
    }

    private Room addWithinKey(Entry entry) {
        return mailroom.addCounted(entry, pending -> {
            entry.foundKeyFull = pending >= capacityPerKey;
            return entry.foundKeyFull ? Room.FULL : reserveAtOnce();
        });
    }

    /** Waits at whichever of the two bounds refused the task last, so that a task that ends wakes one submitter. */
    @Nullable
    Verdict awaitRoom(Entry entry, long nanos) throws InterruptedException {
        if (capacityPerKey == PoolConfig.UNBOUNDED) {
            return awaitRoom(entry, entry.task(), nanos);
        }
        long start = manager.platform().startOfWait(nanos);
        Mailbox mailbox = mailroom.startBlocking(entry.token);
        try {
            while (true) {
                boolean atKey = entry.foundKeyFull;
                Waiters room = atKey ? requireNonNull(mailbox.room) : quota.room();
                Verdict verdict = room.await(
                        () -> {
                            Verdict latest = entry.admit(entry.task());
                            return entry.foundKeyFull == atKey ? latest.unlessFull() : latest;
                        },
                        manager.platform().remaining(start, nanos));
                if (verdict == null || verdict.reason() != RejectReason.FULL) {
                    return verdict;
                }
            }
        } finally {
            mailroom.stopBlocking(mailbox);
        }
    }

    // Running.

    @Override
    public boolean runNext(Shift shift) {
        long endedBefore = mailroom.ended();
        int locks = state() == PoolState.STOP ? 0 : takeTurn(shift);
        if (locks == 0) {
            return false;
        }
        if (afterFailure == AfterFailure.HALT && !isOpen()) {
            discardDormantOrDefer();
        }
        if (locks >= MANY_LOCKS && mailroom.ended() - endedBefore > locks) {
            shift.standAside(courtesy);
        }
        return true;
    }

    /** Returns how often it took the lock to end tasks. */
    private int takeTurn(Shift shift) {
        while (true) {
            Turn turn;
            Entry first;
            try {
                turn = new Turn();
                first = mailroom.start();
            } catch (OutOfMemoryError e) {
                Backoff.afterError();
                continue;
            }
            return first == null ? 0 : turn.take(shift, first);
        }
    }

    /** One {@link Slice} of a worker's time, in which it ends a task and starts the next under one hold of the lock. */
    private final class Turn implements Account {
        private final Slice slice = new Slice(manager.platform());
        private @Nullable Entry running;

        int take(Shift shift, Entry first) {
            int locks = 0;
            for (Entry next = first; next != null; locks++) {
                boolean goesOn = false;
                try {
                    goesOn = runKey(shift, next);
                    if (slice.timeIfSlow() > 0) {
                        sortIfMemory();
                    }
                } finally {
                    next = end(goesOn);
                }
            }
            return locks;
        }

        /** Runs {@code first} and what is behind it in its mailbox. Returns false if the turn is over. */
        private boolean runKey(Shift shift, Entry first) {
            for (Entry entry = first; entry != null; entry = mailroom.startBehind(entry)) {
                running = entry;
                shift.arrival().set(entry.arrival());
                run(shift, entry.task(), this);
                // A halt ends the turn, so that a shutdown discards that key's tasks before any can wait for them.
                if (entry.halts || slice.isOver() || !shift.mayGoOn() || state() == PoolState.STOP) {
                    return false;
                }
            }
            return true;
        }

        private void sortIfMemory() {
            try {
                mailroom.sortAfter(slice.timeIfSlow());
            } catch (OutOfMemoryError e) {
                // Tasks that are not sorted still run, in order of arrival.
            }
        }

        private @Nullable Entry end(boolean wantsMore) {
            for (boolean firstTry = true; ; firstTry = false) {
                try {
                    return mailroom.end(requireNonNull(running), wantsMore && firstTry);
                } catch (OutOfMemoryError e) {
                    Backoff.afterError();
                }
            }
        }

        /** For another thread, which reads it in a race. */
        Stream<Entry> behindRunning() {
            Entry seen = running;
            return seen == null ? Stream.empty() : Stream.ofNullable(seen.next);
        }

        @Override
        public Desk desk() {
            return desk;
        }

        /** Comes before the task's future completes, so that its caller finds the key as the task left it. */
        @Override
        public void count(Ending ending) {
            Entry entry = requireNonNull(running);
            if (ending == Ending.FAILED) {
                haltIfAsked(entry);
            }
            entry.finish();
            giveBack(1);
            if (capacityPerKey != PoolConfig.UNBOUNDED) {
                requireNonNull(entry.mailbox).signalRoom();
            }
        }
    }

    // Halted keys.

    /** For a task that has failed and still holds its place. */
    void haltIfAsked(Entry failed) {
        if (afterFailure == AfterFailure.HALT) {
            mailroom.halt(failed);
        }
    }

    public boolean resume(Object token) {
        Headroom.check();
        if (!mailroom.resume(token)) {
            return false;
        }
        Throwable noThread = hasTask() ? manager.ensureWorker() : null;
        if (noThread == null || !mailroom.haltAgain(token)) {
            return true;
        }
        relay.withdrawIfVain();
        manager.capacityFreed();
        if (!isOpen()) {
            discardDormantOrDefer(); // The shutdown may have looked while the key was not halted.
        }
        throw new RejectedExecutionException(
                "\"" + name()
                        + "\" has no thread and could not start one, so the key stays halted. Resume it again later.",
                noThread);
    }

    public int pending(Object token) {
        Headroom.check();
        return mailroom.pending(token);
    }

    public ImmutableSet<Object> haltedKeys() {
        Headroom.check();
        return ImmutableSet.copyOf(mailroom.haltedKeys());
    }

    @Override
    void closing() {
        wakeBlocked();
        discardDormant();
    }

    /** Those who wait for room in a key do not hear the branch's signal that it has been shut down. */
    private void wakeBlocked() {
        if (capacityPerKey != PoolConfig.UNBOUNDED) {
            mailroom.wakeBlocked();
        }
    }

    private void discardDormantOrDefer() {
        try {
            discardDormant();
        } catch (OutOfMemoryError e) {
            manager.recovery().request();
        }
    }

    private void discardDormant() {
        if (afterFailure != AfterFailure.HALT || isStopping()) {
            return;
        }
        int discarded = removeFromBack(mailroom.dormant(), task -> {
            Endings.abandon(task);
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
        return mailroom.waiting().stream().map(Entry::task);
    }

    @Override
    public LongStream oldestArrivals() {
        Stream<Entry> behindRunning = manager.running()
                .filter(running -> running.desk() == desk)
                .flatMap(running -> running.account() instanceof Turn turn ? turn.behindRunning() : Stream.empty());
        return Stream.concat(mailroom.oldest().stream(), behindRunning).mapToLong(Entry::arrival);
    }

    /** From the back, for the reason that {@link #removeFromBack} gives. */
    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        for (Entry entry : Lists.reverse(mailroom.waiting())) {
            if (filter.test(entry.task()) && mailroom.takeOut(entry)) {
                discharge(entry.task(), ender);
            }
        }
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        wakeBlocked();
        removeFromBack(mailroom.waiting(), ender);
    }

    /**
     * Takes out those of {@code entries} that have not started, ends them in order, and returns how many. From the front
     * it would free each successor, which a worker could start, and that would leave a gap in the key's order.
     */
    @SuppressWarnings("try") // The deferral acts through the thread.
    private int removeFromBack(List<Entry> entries, Function<Runnable, Ending> ender) {
        int firstTaken = entries.size();
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (mailroom.takeOut(entries.get(i))) {
                entries.set(--firstTaken, entries.get(i));
            }
        }
        Error failure = null;
        try (Callbacks deferral =
                Callbacks.defer(manager.platform())) { // A callback that blocks must not keep the others from ending.
            for (int i = firstTaken; i < entries.size(); i++) {
                try {
                    discharge(entries.get(i).task(), ender);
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
        return mailroom.holdsMoreThanDormant(quota);
    }

    int capacityPerKey() {
        return capacityPerKey;
    }

    @Override
    long bound() {
        return boundOf(config(), 0);
    }

    @Override
    Relay relay() {
        return relay;
    }

    @Override
    public boolean hasTask() {
        return mailroom.hasTask() && !isStopping();
    }

    @Override
    public int limit() {
        return config().maxThreads();
    }
}
