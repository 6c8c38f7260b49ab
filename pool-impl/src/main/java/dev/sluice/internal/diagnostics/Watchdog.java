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
 * Checks a pool for long tasks and saturation a few times per threshold, on a thread of its own. It costs tasks
 * nothing: one that two checks find with the same serial has run for all of the time in between.
 */
final class Watchdog {

    private static final long MIN_INTERVAL = MILLISECONDS.toNanos(1);
    private static final long MAX_INTERVAL = SECONDS.toNanos(1);
    private static final int CHECKS_PER_THRESHOLD = 4;

    /** When a check first found a task. */
    private record FirstSeen(long serial, long since, AtomicBoolean reported) {}

    /** Weak, so that the thread does not keep an unreachable pool alive. It exits once the pool has been collected. */
    private static final class CheckAlarm extends AbstractAlarm {
        private final WeakReference<Watchdog> watchdog;

        CheckAlarm(Watchdog watchdog, AlarmScheduler alarms) {
            super(alarms);
            this.watchdog = new WeakReference<>(watchdog);
        }

        @Override
        public void fire() {
            Watchdog live = watchdog.get();
            if (live != null) {
                live.check();
            }
        }
    }

    private final PoolCore pool;
    private final TroubleReporter reporter;
    private final AlarmScheduler alarms;
    private final CheckAlarm nextCheck;
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private volatile Map<Thread, FirstSeen> seen = Map.of();

    // Used only on the alarm thread.
    private @Nullable Long saturatedSince;
    private long lastRejections;

    Watchdog(PoolCore pool, TroubleReporter reporter, AlarmScheduler alarms) {
        this.pool = pool;
        this.reporter = reporter;
        this.alarms = alarms;
        nextCheck = new CheckAlarm(this, alarms);
    }

    static boolean isWanted(PoolConfig config) {
        return config.watchTasksLongerThan().isPresent()
                || config.watchSaturationLongerThan().isPresent();
    }

    /** Schedules the next check, unless it is scheduled or none is wanted. If this throws, none is scheduled. */
    void scheduleCheck() {
        PoolConfig config = pool.config();
        if (!isWanted(config) || pool.hasEnded()) {
            seen = Map.of();
            return;
        }
        long threshold = Math.min(nanos(config.watchTasksLongerThan()), nanos(config.watchSaturationLongerThan()));
        long due = alarms.after(Longs.constrainToRange(threshold / CHECKS_PER_THRESHOLD, MIN_INTERVAL, MAX_INTERVAL));
        if (!scheduled.getAndSet(true)) {
            try {
                nextCheck.scheduleAt(due, alarms);
            } catch (RuntimeException | Error noThread) {
                try {
                    alarms.unschedule(nextCheck);
                } finally {
                    scheduled.set(false);
                }
                throw noThread;
            }
        }
    }

    /** At least how long {@code task} has run. */
    long ageOf(RunningTask task) {
        FirstSeen first = seen.get(task.thread());
        return first != null && first.serial == task.serial() ? alarms.now() - first.since : 0;
    }

    private void check() {
        try {
            PoolConfig config = pool.config();
            checkTasks(config.watchTasksLongerThan());
            checkQueue(config.watchSaturationLongerThan());
        } catch (OutOfMemoryError noMemory) {
            // The next check will find whatever this one would have.
        } finally {
            scheduled.set(false); // Before the settings are read, since reconfigure writes them and then reads this.
            scheduleCheckWithRetries();
        }
    }

    private void scheduleCheckWithRetries() {
        while (true) {
            try {
                scheduleCheck();
                return;
            } catch (OutOfMemoryError noMemory) { // Nobody else would schedule the next check.
                Backoff.afterError();
            }
        }
    }

    private void checkTasks(Optional<Duration> threshold) {
        long now = alarms.now();
        Map<Thread, FirstSeen> current = new HashMap<>();
        List<RunningTask> overdue = new ArrayList<>();
        pool.running().forEach(task -> {
            FirstSeen before = seen.get(task.thread());
            FirstSeen first = before != null && before.serial == task.serial()
                    ? before
                    : new FirstSeen(task.serial(), now, new AtomicBoolean());
            current.put(task.thread(), first);
            if (!first.reported.get() && now - first.since >= nanos(threshold)) {
                overdue.add(task);
            }
        });
        seen = current;
        if (!overdue.isEmpty()) {
            RunningTask oldest = Collections.max(overdue, Comparator.comparingLong(this::ageOf));
            reporter.report(
                    Trouble.Kind.LONG_TASK,
                    () -> TaskNames.withThreads(List.of(oldest)).get(0) + " has run for over " + threshold.orElseThrow()
                            + (overdue.size() == 1 ? "" : ", as have " + (overdue.size() - 1) + " more"),
                    () -> overdue.forEach(task ->
                            requireNonNull(current.get(task.thread())).reported.set(true)));
        }
    }

    private int detachedTasks() {
        return pool.children().stream().mapToInt(ChildExecutor::detached).sum();
    }

    private void checkQueue(Optional<Duration> threshold) {
        PoolStats stats = pool.stats();
        long rejections = stats.rejections(RejectReason.FULL) + stats.rejections(RejectReason.OVERLOADED);
        boolean saturated = rejections > lastRejections
                || stats.blockedSubmitters() > 0
                || (stats.queued() > 0 && stats.active() - detachedTasks() >= Math.max(1, stats.threads()))
                || pool.children().stream().anyMatch(Watchdog::isAtItsLimit);
        lastRejections = rejections;
        long now = alarms.now();
        if (!saturated || threshold.isEmpty() || pool.isPaused()) {
            saturatedSince = null;
        } else if (saturatedSince == null) {
            saturatedSince = now;
        } else if (now - saturatedSince >= nanos(threshold)) {
            reporter.report(
                    Trouble.Kind.SATURATION,
                    () -> "tasks have been waiting or rejected for over " + threshold.orElseThrow(),
                    () -> {});
        }
    }

    /** A lane's tasks can wait beside idle threads. */
    private static boolean isAtItsLimit(ChildExecutor child) {
        return child.queued() > 0
                && child.context().counters().active() >= child.context().limit();
    }

    private static long nanos(Optional<Duration> threshold) {
        return threshold.map(NANOSECONDS::convert).orElse(Long.MAX_VALUE);
    }
}
