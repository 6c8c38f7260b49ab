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
import dev.sluice.internal.pool.Log;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Relay;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.pool.Slice;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.wait.Courtesy;
import dev.sluice.internal.wait.Flow;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Tasks in order by key. The {@link Mailroom} keeps the order; this admits, runs and counts them. */
public final class Keys extends Branch implements Relay.Source {

    /** A turn that takes the lock this often spends more on that, if it is shared, than on its tasks. */
    private static final int MANY_LOCKS = 16;

    final Mailroom mailroom;

    private final Relay relay;
    private final Courtesy courtesy;
    private final int capacityPerKey;
    private final AfterFailure afterFailure;

    public Keys(Manager manager, String name, KeyedSettings settings) {
        super(manager, name, settings.overlay());
        capacityPerKey = settings.capacityPerKey();
        afterFailure = settings.afterFailure();
        relay = new Relay(manager, this);
        mailroom = new Mailroom(manager, relay::signal);
        courtesy = new Courtesy(manager.platform(), new Flow(mailroom::ended, quota::held));
        open();
    }

    /** The way in for one task of {@code key}. */
    public Intake intake(Object key) {
        return new Intake(new Entry(this, checkKey(key)));
    }

    @SuppressWarnings("ReturnValueIgnored")
    private static Object checkKey(Object key) {
        requireNonNull(key, "key is null. Give one, or submit to the pool itself for a task that needs no order.");
        if (key.getClass().isArray()) {
            throw new IllegalArgumentException("key is a " + key.getClass().getSimpleName() + ", but must not be an"
                    + " array: equal arrays would count as different keys. Wrap it, as ByteBuffer.wrap or List.of do.");
        }
        key.hashCode(); // If it throws, the submitter should be the one to hear.
        return key;
    }

    Verdict admit(Entry entry) {
        if (entry.claimed) { // It was taken back, and a reject handler offers it again. A claim is for good.
            return new Verdict(isOpen() ? RejectReason.NO_THREAD : RejectReason.SHUTDOWN, 0, null);
        }
        Room room = capacityPerKey == PoolConfig.UNBOUNDED ? add(entry) : addWithinKey(entry);
        if (room == Room.TAKEN && !isOpen()) {
            closing(); // Its key may be halted, and the shutdown have looked just before.
        }
        return verdict(room, () -> mailroom.takeOut(entry));
    }

    private Room add(Entry entry) {
        Room room = reserve();
        if (room == Room.TAKEN) {
            mailroom.add(entry);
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

    @Override
    public boolean runNext(Shift shift) {
        Entry first = state() == PoolState.STOP ? null : mailroom.start();
        if (first == null) {
            return false;
        }
        long endedBefore = mailroom.ended();
        int locks = new Turn(first).take(shift);
        if (locks >= MANY_LOCKS && mailroom.ended() - endedBefore > locks) {
            shift.standAside(courtesy);
        }
        if (afterFailure == AfterFailure.HALT && !isOpen()) {
            closing();
        }
        return true;
    }

    /** One {@link Slice} of a worker's time, in which it ends a task and starts the next under one hold of the lock. */
    private final class Turn implements Account {
        private Entry running;

        /** Ends the turn, so that after a shutdown that key's tasks are discarded before another can wait for them. */
        private boolean halted;

        Turn(Entry first) {
            running = first;
        }

        /** Returns how often it took the lock. */
        int take(Shift shift) {
            Slice slice = new Slice(manager.platform());
            int locks = 0;
            for (Entry next = running; next != null; locks++) {
                boolean goesOn = false;
                try {
                    goesOn = runKey(shift, next, slice);
                    if (slice.timeIfSlow() > 0) {
                        mailroom.sortAfter(slice.timeIfSlow());
                    }
                } finally {
                    next = mailroom.end(running, goesOn);
                }
            }
            return locks;
        }

        /** Runs {@code first} and what is behind it in its mailbox. Returns false if the turn is over. */
        private boolean runKey(Shift shift, Entry first, Slice slice) {
            for (Entry entry = first; entry != null; entry = mailroom.startBehind(entry)) {
                running = entry;
                shift.arrival().set(entry.arrival());
                Throwable unsortable = entry.keyFailure();
                if (unsortable == null) {
                    run(shift, entry.task(), this);
                } else {
                    shift.fail(entry.task(), this, unsortable);
                }
                if (halted || slice.isOver() || !shift.mayGoOn() || state() == PoolState.STOP) {
                    return false;
                }
            }
            return true;
        }

        /** For another thread, which may see this turn before its constructor's write. */
        Stream<Entry> behindRunning() {
            return Stream.ofNullable(running).flatMap(seen -> Stream.ofNullable(seen.next));
        }

        @Override
        public Desk desk() {
            return desk;
        }

        /** Comes before the task's future completes, so that its caller finds the key as the task left it. */
        @Override
        public void count(Ending ending) {
            if (ending == Ending.FAILED && afterFailure == AfterFailure.HALT && running.keyFailure() == null) {
                mailroom.halt(running);
                halted = true;
            }
            running.finish();
            giveBack(1);
        }
    }

    /** A blocked submitter may be waiting for any key, so waking just one could wake the wrong one. */
    @Override
    void giveBack(long count) {
        super.giveBack(count);
        if (capacityPerKey != PoolConfig.UNBOUNDED) {
            quota.room().signalAll();
        }
    }

    public boolean resume(Object key) {
        if (!mailroom.resume(checkKey(key))) {
            return false;
        }
        Throwable noThread = hasTask() ? manager.ensureWorker() : null;
        if (noThread == null || !mailroom.haltAgain(key)) {
            return true;
        }
        relay.withdrawIfVain();
        manager.queueShrank();
        if (!isOpen()) {
            closing(); // The shutdown may have looked while the key was not halted.
        }
        throw new RejectedExecutionException(
                "\"" + name()
                        + "\" has no thread and could not start one, so the key stays halted. Resume it again later.",
                noThread);
    }

    public int pending(Object key) {
        return mailroom.pending(checkKey(key));
    }

    public ImmutableSet<Object> haltedKeys() {
        return mailroom.haltedKeys().collect(ImmutableSet.toImmutableSet());
    }

    @Override
    void closing() {
        List<Entry> discarded = isStopping() ? List.of() : takeOutFromBack(mailroom.dormant());
        for (Entry entry : discarded) {
            Endings.abandon(entry.task());
            discharge(Ending.DISCARDED);
        }
        if (!discarded.isEmpty()) {
            Log.log(
                    Level.WARNING,
                    name(),
                    "discarded " + discarded.size() + " tasks of halted keys, since it is shut down",
                    null);
        }
    }

    @Override
    public Stream<Runnable> waitingTasks() {
        return mailroom.waiting().stream().map(Entry::task);
    }

    @Override
    public LongStream oldestArrivals() {
        Stream<Entry> behindRunning = manager.running()
                .filter(running -> running.desk() == desk)
                .flatMap(running -> running.account() instanceof Turn turn ? turn.behindRunning() : Stream.empty());
        return Stream.concat(mailroom.oldest(), behindRunning).mapToLong(Entry::arrival);
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        for (Entry entry : mailroom.waiting()) {
            if (filter.test(entry.task()) && mailroom.takeOut(entry)) {
                discharge(ender.apply(entry.task()));
            }
        }
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        takeOutFromBack(mailroom.waiting()).forEach(entry -> discharge(ender.apply(entry.task())));
    }

    /** Returns those it got, in order. From the front, it would free each successor, which a worker could start. */
    private List<Entry> takeOutFromBack(List<Entry> entries) {
        return Lists.reverse(
                Lists.reverse(entries).stream().filter(mailroom::takeOut).toList());
    }

    @Override
    public boolean isBusy() {
        long dormant = mailroom.haltedKeys().mapToLong(mailroom::pending).sum();
        return quota.held() > dormant;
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
