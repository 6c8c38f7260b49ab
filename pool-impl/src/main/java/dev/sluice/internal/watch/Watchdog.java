package dev.sluice.internal.watch;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.primitives.Longs;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Trouble;
import dev.sluice.internal.pool.Layer;
import dev.sluice.internal.pool.Log;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.time.Clockwork;
import dev.sluice.internal.time.PlainAlarm;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a pool a few times per threshold, on a thread of its own. It costs tasks nothing: one that is seen twice
 * with the same serial has run for all of the time in between.
 */
final class Watchdog {

    private static final long QUIET = TimeUnit.MINUTES.toNanos(1);
    private static final long SHORTEST_GAP = MILLISECONDS.toNanos(1);
    private static final long LONGEST_GAP = SECONDS.toNanos(1);
    private static final int LOOKS_PER_THRESHOLD = 4;

    private static final class Seen {
        final long serial;
        final long since;
        boolean reported;

        Seen(long serial, long since) {
            this.serial = serial;
            this.since = since;
        }
    }

    private final class Look extends PlainAlarm {
        Look() {
            super(clockwork);
        }

        @Override
        public void ring() {
            look();
        }
    }

    private final Manager manager;
    private final Diagnostics diagnostics;
    private final Clockwork clockwork;
    private final AtomicBoolean set = new AtomicBoolean();
    private volatile Map<Thread, Seen> seen = Map.of();

    // Used only on the clockwork's thread.
    private final Map<Trouble.Kind, Long> lastReported = new EnumMap<>(Trouble.Kind.class);
    private @Nullable Long saturatedSince;
    private long refusals;

    Watchdog(Manager manager, Diagnostics diagnostics) {
        this.manager = manager;
        this.diagnostics = diagnostics;
        clockwork = manager.clocks().named("watchdog", manager.platform()::newDaemon);
    }

    static boolean isWanted(PoolConfig config) {
        return config.watchTasksLongerThan().isPresent()
                || config.watchSaturationLongerThan().isPresent();
    }

    /** Sets the next look, unless it is set or none is wanted. */
    void wind() {
        PoolConfig config = manager.config();
        if (isWanted(config) && !manager.hasEnded() && !set.getAndSet(true)) {
            long threshold = Math.min(nanos(config.watchTasksLongerThan()), nanos(config.watchSaturationLongerThan()));
            long gap = Longs.constrainToRange(threshold / LOOKS_PER_THRESHOLD, SHORTEST_GAP, LONGEST_GAP);
            Look next = new Look();
            try {
                next.setFor(clockwork.after(gap), clockwork);
            } catch (RuntimeException | OutOfMemoryError noThread) { // The settings are in force, so do not throw.
                clockwork.cancel(next);
                set.set(false);
                Log.log(Level.WARNING, manager.name(), "could not start its watchdog; reconfigure to retry", noThread);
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
        } finally {
            set.set(false);
            if (!isWanted(manager.config())) {
                seen = Map.of();
            }
            wind();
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
            String summary = Labels.withThread(oldest) + " has run for over " + threshold.orElseThrow()
                    + (overdue.size() == 1 ? "" : ", as have " + (overdue.size() - 1) + " more");
            if (report(Trouble.Kind.LONG_TASK, summary)) {
                overdue.forEach(task -> requireNonNull(current.get(task.thread())).reported = true);
            }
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
            report(Trouble.Kind.SATURATION, "tasks have been waiting or refused for over " + threshold.orElseThrow());
        }
    }

    /** A lane's tasks can wait beside idle threads. */
    private static boolean isAtItsLimit(Layer layer) {
        return layer.queued() > 0
                && layer.desk().ledger().active() >= layer.config().maxThreads();
    }

    /** Returns false if it is too soon after the last of its kind. */
    private boolean report(Trouble.Kind kind, String summary) {
        if (!isTimeFor(kind)) {
            return false;
        }
        PoolDump dump = diagnostics.dump();
        if (dump.deadlocks().isEmpty()) {
            tell(new Trouble(kind, summary, dump));
        } else if (isTimeFor(Trouble.Kind.DEADLOCK)) {
            tell(new Trouble(
                    Trouble.Kind.DEADLOCK, "deadlock: " + dump.deadlocks().get(0), dump));
        }
        return true;
    }

    private boolean isTimeFor(Trouble.Kind kind) {
        long now = clockwork.now();
        Long last = lastReported.get(kind);
        boolean due = last == null || now - last >= QUIET;
        if (due) {
            lastReported.put(kind, now);
        }
        return due;
    }

    private void tell(Trouble trouble) {
        Diagnostics.logger()
                .log(Level.WARNING, "Pool \"" + manager.name() + "\": " + trouble.summary() + "\n" + trouble.dump());
        manager.desk().listeners().troubleFound(trouble);
    }

    private static long nanos(Optional<Duration> threshold) {
        return threshold.map(NANOSECONDS::convert).orElse(Long.MAX_VALUE);
    }
}
