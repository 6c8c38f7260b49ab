package dev.sluice.internal.diagnostics;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.primitives.Longs;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Trouble;
import dev.sluice.internal.pool.ChildExecutor;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.time.AbstractAlarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.worker.RunningTask;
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
    private static final class Look extends AbstractAlarm {
        private final WeakReference<Watchdog> watchdog;

        Look(Watchdog watchdog, AlarmScheduler alarms) {
            super(alarms);
            this.watchdog = new WeakReference<>(watchdog);
        }

        @Override
        public void fire() {
            Watchdog live = watchdog.get();
            if (live != null) {
                live.look();
            }
        }
    }

    private final PoolCore core;
    private final TroubleReporter reporter;
    private final AlarmScheduler alarms;
    private final Look nextLook;
    private final AtomicBoolean set = new AtomicBoolean();
    private volatile Map<Thread, Seen> seen = Map.of();

    // Used only on the clockwork's thread.
    private @Nullable Long saturatedSince;
    private long refusals;

    Watchdog(PoolCore core, TroubleReporter reporter) {
        this.core = core;
        this.reporter = reporter;
        alarms = core.daemonAlarmScheduler("watchdog");
        nextLook = new Look(this, alarms);
    }

    static boolean isWanted(PoolConfig config) {
        return config.watchTasksLongerThan().isPresent()
                || config.watchSaturationLongerThan().isPresent();
    }

    /** Sets the next look, unless it is set or none is wanted. If this throws, none is set. */
    void start() {
        PoolConfig config = core.config();
        if (!isWanted(config) || core.hasEnded()) {
            seen = Map.of();
            return;
        }
        long threshold = Math.min(nanos(config.watchTasksLongerThan()), nanos(config.watchSaturationLongerThan()));
        long due = alarms.after(Longs.constrainToRange(threshold / LOOKS_PER_THRESHOLD, SHORTEST_GAP, LONGEST_GAP));
        if (!set.getAndSet(true)) {
            try {
                nextLook.scheduleAt(due, alarms);
            } catch (RuntimeException | Error noThread) {
                try {
                    alarms.unschedule(nextLook);
                } finally {
                    set.set(false);
                }
                throw noThread;
            }
        }
    }

    /** At least how long {@code task} has run. */
    long ageOf(RunningTask task) {
        Seen first = seen.get(task.thread());
        return first != null && first.serial == task.serial() ? alarms.now() - first.since : 0;
    }

    private void look() {
        try {
            PoolConfig config = core.config();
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
        long now = alarms.now();
        Map<Thread, Seen> current = new HashMap<>();
        List<RunningTask> overdue = new ArrayList<>();
        core.running().forEach(task -> {
            Seen before = seen.get(task.thread());
            Seen first = before != null && before.serial == task.serial() ? before : new Seen(task.serial(), now);
            current.put(task.thread(), first);
            if (!first.reported && now - first.since >= nanos(threshold)) {
                overdue.add(task);
            }
        });
        seen = current;
        if (!overdue.isEmpty()) {
            RunningTask oldest = Collections.max(overdue, Comparator.comparingLong(this::ageOf));
            reporter.report(
                    Trouble.Kind.LONG_TASK,
                    () -> TaskNames.withThread(oldest) + " has run for over " + threshold.orElseThrow()
                            + (overdue.size() == 1 ? "" : ", as have " + (overdue.size() - 1) + " more"),
                    () -> overdue.forEach(task -> requireNonNull(current.get(task.thread())).reported = true));
        }
    }

    private void lookAtQueue(Optional<Duration> threshold) {
        PoolStats stats = core.stats();
        long refused = stats.rejections(RejectReason.FULL);
        boolean saturated = refused > refusals
                || stats.blockedSubmitters() > 0
                || (stats.queued() > 0 && stats.active() >= Math.max(1, stats.threads()))
                || core.children().stream().anyMatch(Watchdog::isAtItsLimit);
        refusals = refused;
        long now = alarms.now();
        if (!saturated || threshold.isEmpty() || core.isPaused()) {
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
    private static boolean isAtItsLimit(ChildExecutor child) {
        return child.queued() > 0
                && child.context().counters().active() >= child.config().maxThreads();
    }

    private static long nanos(Optional<Duration> threshold) {
        return threshold.map(NANOSECONDS::convert).orElse(Long.MAX_VALUE);
    }
}
