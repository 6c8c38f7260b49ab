package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Ending;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.pool.Log;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Relay;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.pool.Slice;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.task.Endings;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tasks in order by key. Each key with tasks has a {@link Mailbox}, and only its first entry is ever <em>promoted</em>
 * to the ready queue, which the workers take from. A key thus goes to the back after each {@link Slice}, and holds up
 * no other.
 *
 * <p>Mailboxes are guarded by the monitor of their stripe, under which nothing blocks. An entry is offered to the ready
 * queue after that has been let go, so being in that queue decides nothing: whoever <em>claims</em> an entry, to run it
 * or to take it out, counts it and then unlinks it, which promotes the next.
 */
public final class Keys extends Branch implements Relay.Source {

    private static final int STRIPES = 64;

    private final Mailbox.Stripe[] stripes = new Mailbox.Stripe[STRIPES];
    private final Set<Mailbox> halted = ConcurrentHashMap.newKeySet();
    private final SlotQueue<Entry> ready;
    private final Relay relay;
    private final int capacityPerKey;
    private final AfterFailure afterFailure;

    public Keys(Manager manager, String name, KeyedSettings settings) {
        super(manager, name, settings.overlay());
        capacityPerKey = settings.capacityPerKey();
        afterFailure = settings.afterFailure();
        Arrays.setAll(stripes, index -> new Mailbox.Stripe());
        ready = manager.layers().newQueue();
        relay = new Relay(manager, this);
        open();
    }

    /** The way in for one task of {@code key}. */
    public Intake intake(Object key) {
        return new Intake(new Entry(this, key, stripeOf(key)));
    }

    private Mailbox.Stripe stripeOf(Object key) {
        requireNonNull(key, "key is null. Give one, or submit to the pool itself for a task that needs no order.");
        if (key.getClass().isArray()) {
            throw new IllegalArgumentException("key is a " + key.getClass().getSimpleName() + ", but must not be an"
                    + " array: equal arrays would count as different keys. Wrap it, as ByteBuffer.wrap or List.of do.");
        }
        // The top bits, since the stripe's own map goes by the bottom ones.
        return stripes[(key.hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(STRIPES - 1)];
    }

    Verdict admit(Entry entry) {
        Room room;
        Entry promoted = null;
        synchronized (entry.stripe) {
            Mailbox mailbox = entry.stripe.get(entry.key);
            entry.foundKeyFull =
                    mailbox != null && mailbox.size() >= capacityPerKey && mailbox.pending() >= capacityPerKey;
            room = entry.foundKeyFull ? Room.FULL : reserve();
            if (room == Room.TAKEN) {
                promoted = (mailbox == null ? entry.stripe.open(entry.key) : mailbox).append(entry);
            }
        }
        offer(promoted);
        if (room == Room.TAKEN && !isOpen()) {
            closing(); // Its key may be halted, and the shutdown have looked just before.
        }
        return verdict(room, () -> takeOut(entry));
    }

    private void offer(@Nullable Entry promoted) {
        if (promoted != null) {
            ready.offer(promoted);
            relay.signal();
        }
    }

    /** Takes out an entry that has not started, unless somebody else has. */
    boolean takeOut(Entry entry) {
        if (!entry.claim()) {
            return false;
        }
        ready.remove(entry);
        offer(unlink(entry));
        return true;
    }

    private static @Nullable Entry unlink(Entry entry) {
        synchronized (entry.stripe) {
            return entry.mailbox().unlink(entry);
        }
    }

    @Override
    public boolean runNext(Shift shift) {
        Entry entry = state() == PoolState.STOP ? null : ready.poll(null);
        if (entry == null) {
            return false;
        }
        if (entry.claim()) {
            runTurn(shift, entry);
            if (afterFailure == AfterFailure.HALT && !isOpen()) {
                closing();
            }
        }
        return true;
    }

    /** Runs the tasks of one key for a slice of time. They are unlinked together, after their futures' callbacks. */
    private void runTurn(Shift shift, Entry first) {
        Slice slice = first.next == null ? null : new Slice(manager.platform());
        int ran = 0;
        try {
            for (Entry entry = first; entry != null; entry = slice == null ? null : claimNext(shift, entry, slice)) {
                ran++;
                shift.arrival().set(entry.arrival());
                run(shift, entry.task(), entry);
            }
        } finally {
            Entry promoted;
            synchronized (first.stripe) {
                promoted = first.mailbox().endTurn(ran);
            }
            offer(promoted);
        }
    }

    /** The link is read in a race. A stale one is null or leads to a claimed entry, and either ends the turn. */
    private @Nullable Entry claimNext(Shift shift, Entry done, Slice slice) {
        Entry next = done.next;
        boolean goesOn = next != null && !done.haltedKey && !slice.isOver() && shift.mayGoOn() && !isStopping();
        return goesOn && requireNonNull(next).claim() ? next : null;
    }

    /** Called on the worker before the task's future completes, so that its caller finds the key as the task left it. */
    void finish(Entry entry, Ending ending) {
        if (ending == Ending.FAILED && afterFailure == AfterFailure.HALT) {
            synchronized (entry.stripe) {
                entry.haltedKey = true;
                entry.mailbox().halt();
                halted.add(entry.mailbox());
            }
        }
        finish(ending);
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
        Mailbox.Stripe stripe = stripeOf(key);
        Entry promoted;
        synchronized (stripe) {
            Mailbox mailbox = stripe.get(key);
            if (mailbox == null || !halted.remove(mailbox)) {
                return false;
            }
            promoted = mailbox.resume();
        }
        offer(promoted);
        return true;
    }

    public int pending(Object key) {
        Mailbox.Stripe stripe = stripeOf(key);
        synchronized (stripe) {
            Mailbox mailbox = stripe.get(key);
            return mailbox == null ? 0 : mailbox.pending();
        }
    }

    public ImmutableSet<Object> haltedKeys() {
        return halted.stream().map(Mailbox::key).collect(ImmutableSet.toImmutableSet());
    }

    @Override
    void closing() {
        if (isStopping()) {
            return;
        }
        long discarded = 0;
        for (Mailbox mailbox : halted) {
            for (Entry entry : takeOutFromBack(mailbox.waiting())) {
                Endings.abandon(entry.task());
                discharge(Ending.DISCARDED);
                discarded++;
            }
        }
        if (discarded > 0) {
            Log.log(
                    Level.WARNING,
                    name(),
                    "discarded " + discarded + " tasks of halted keys, since it is shut down",
                    null);
        }
    }

    @Override
    public Stream<Runnable> waitingTasks() {
        return Arrays.stream(stripes)
                .flatMap(stripe -> stripe.waiting().stream())
                .map(Entry::task);
    }

    /** The first that is ready, and the next of each key that is running or halted. The links are raced on. */
    @Override
    public LongStream oldestArrivals() {
        Stream<@Nullable Entry> behindRunning = manager.running()
                .filter(running -> running.desk() == desk)
                .map(running -> running.account() instanceof Entry entry ? entry.next : null);
        return Streams.concat(
                        Stream.ofNullable(ready.peek()),
                        behindRunning,
                        halted.stream().map(Mailbox::oldestWaiting))
                .mapToLong(entry -> entry == null ? Arrival.UNKNOWN : entry.arrival());
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        for (Mailbox.Stripe stripe : stripes) {
            for (Entry entry : stripe.waiting()) {
                if (filter.test(entry.task()) && takeOut(entry)) {
                    discharge(ender.apply(entry.task()));
                }
            }
        }
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        List<Entry> entries = new ArrayList<>();
        for (Mailbox.Stripe stripe : stripes) {
            entries.addAll(takeOutFromBack(stripe.waiting()));
        }
        entries.forEach(entry -> discharge(ender.apply(entry.task())));
    }

    /** Returns those it got, in order. From the front, it would promote each successor, which a worker could start. */
    private List<Entry> takeOutFromBack(List<Entry> entries) {
        List<Entry> taken = new ArrayList<>();
        for (Entry entry : Lists.reverse(entries)) {
            if (takeOut(entry)) {
                taken.add(entry);
            }
        }
        return Lists.reverse(taken);
    }

    @Override
    public boolean isBusy() {
        long dormant =
                halted.stream().mapToLong(mailbox -> pending(mailbox.key())).sum();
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
        return ready.peek() != null && !isStopping();
    }

    @Override
    public int limit() {
        return config().maxThreads();
    }
}
