package dev.sluice.internal.watch;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.primitives.Longs;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Trouble;
import dev.sluice.internal.pool.Layer;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.time.Clockwork;
import dev.sluice.internal.time.PlainAlarm;
import dev.sluice.internal.wait.Backoff;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a pool a few times per threshold, on a thread of its own. It costs tasks nothing: one that is seen twice
 * with the same serial has run for all of the time in between.
 */
final class Watchdog {

    private static final long SHORTEST_GAP = MILLISECONDS.toNanos(1);
    private static final long LONGEST_GAP = SECONDS.toNanos(1);
    private static final int LOOKS_PER_THRESHOLD = 4;

    private static final class Seen {
        final long serial;
        final long since;
        volatile boolean reported;

        Seen(long serial, long since) {
            this.serial = serial;
            this.since = since;
        }
    }

    /** Weak, so that the thread does not keep a pool that nobody else can reach. It leaves once the pool has gone. */
    private static final class Look extends PlainAlarm {
        private final WeakReference<Watchdog> watchdog;

        Look(Watchdog watchdog, Clockwork clockwork) {
            super(clockwork);
            this.watchdog = new WeakReference<>(watchdog);
        }

        @Override
        public void ring() {
            Watchdog live = watchdog.get();
            if (live != null) {
                live.look();
            }
        }
    }

    private final Manager manager;
    private final Reporter reporter;
    private final Clockwork clockwork;
    private final Look nextLook;
    private final AtomicBoolean set = new AtomicBoolean();
    private volatile Map<Thread, Seen> seen = Map.of();

    // Used only on the clockwork's thread.
    private @Nullable Long saturatedSince;
    private long refusals;

    Watchdog(Manager manager, Reporter reporter) {
        this.manager = manager;
        this.reporter = reporter;
        clockwork = manager.clocks().named("watchdog", manager.platform()::newDaemon);
        nextLook = new Look(this, clockwork);
    }

    static boolean isWanted(PoolConfig config) {
        return config.watchTasksLongerThan().isPresent()
                || config.watchSaturationLongerThan().isPresent();
    }

    /** Sets the next look, unless it is set or none is wanted. If this throws, none is set. */
    void start() {
        PoolConfig config = manager.config();
        if (!isWanted(config) || manager.hasEnded()) {
            seen = Map.of();
            return;
        }
        long threshold = Math.min(nanos(config.watchTasksLongerThan()), nanos(config.watchSaturationLongerThan()));
        long due = clockwork.after(Longs.constrainToRange(threshold / LOOKS_PER_THRESHOLD, SHORTEST_GAP, LONGEST_GAP));
        if (!set.getAndSet(true)) {
            try {
                nextLook.setFor(due, clockwork);
            } catch (RuntimeException | Error noThread) {
                try {
                    clockwork.unset(nextLook);
                } finally {
                    set.set(false);
                }
                throw noThread;
            }
        }
    }

    /** At least how long {@code task} has run. */
    long ageOf(Running task) {
        Seen first = seen.get(task.thread());
        return first != null && first.serial == task.serial() ? clockwork.now() - first.since : 0;
    }

    private void look() {
        try {
            PoolConfig config = manager.config();
            lookAtTasks(config.watchTasksLongerThan());
            lookAtQueue(config.watchSaturationLongerThan());
        } catch (OutOfMemoryError heapFull) {
            // The next look will find whatever this one would have.
        } finally {
            set.set(false); // Before the settings are read again: a reconfigure changes them and then reads this.
            restart();
        }
    }

    private void restart() {
        while (true) {
            try {
                start();
                return;
            } catch (OutOfMemoryError heapFull) { // Nobody else would set the next look.
                Backoff.afterError();
            }
        }
    }

    private void lookAtTasks(Optional<Duration> threshold) {
        long now = clockwork.now();
        Map<Thread, Seen> current = new HashMap<>();
        List<Running> overdue = new ArrayList<>();
        manager.running().forEach(task -> {
            Seen before = seen.get(task.thread());
            Seen first = before != null && before.serial == task.serial() ? before : new Seen(task.serial(), now);
            current.put(task.thread(), first);
            if (!first.reported && now - first.since >= nanos(threshold)) {
                overdue.add(task);
            }
        });
        seen = current;
        if (!overdue.isEmpty()) {
            Running oldest = Collections.max(overdue, Comparator.comparingLong(this::ageOf));
            reporter.report(
                    Trouble.Kind.LONG_TASK,
                    () -> Labels.withThread(oldest) + " has run for over " + threshold.orElseThrow()
                            + (overdue.size() == 1 ? "" : ", as have " + (overdue.size() - 1) + " more"),
                    () -> overdue.forEach(task -> requireNonNull(current.get(task.thread())).reported = true));
        }
    }

    private void lookAtQueue(Optional<Duration> threshold) {
        PoolStats stats = manager.stats();
        long refused = stats.rejections(RejectReason.FULL);
        boolean saturated = refused > refusals
                || stats.blockedSubmitters() > 0
                || (stats.queued() > 0 && stats.active() >= Math.max(1, stats.threads()))
                || manager.layers().all().stream().anyMatch(Watchdog::isAtItsLimit);
        refusals = refused;
        long now = clockwork.now();
        if (!saturated || threshold.isEmpty() || manager.pause().isOn()) {
            saturatedSince = null;
        } else if (saturatedSince == null) {
            saturatedSince = now;
        } else if (now - saturatedSince >= nanos(threshold)) {
            reporter.report(
                    Trouble.Kind.SATURATION,
                    () -> "tasks have been waiting or refused for over " + threshold.orElseThrow(),
                    () -> {});
        }
    }

    /** A lane's tasks can wait beside idle threads. */
    private static boolean isAtItsLimit(Layer layer) {
        return layer.queued() > 0
                && layer.desk().ledger().active() >= layer.config().maxThreads();
    }

    private static long nanos(Optional<Duration> threshold) {
        return threshold.map(NANOSECONDS::convert).orElse(Long.MAX_VALUE);
    }
}
