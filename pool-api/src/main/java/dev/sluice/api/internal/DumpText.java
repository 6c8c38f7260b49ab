package dev.sluice.api.internal;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Joiner;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolStats;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A {@link PoolDump} for people. Users' text is kept to one line, so that it cannot pass for part of the dump. */
final class DumpText {

    private static final int MAX_LISTED = 10;
    private static final int MAX_GROUPS = 20;
    private static final int MAX_LANES = 20;
    private static final int MAX_TEXT_LENGTH = 200;
    private static final int INNERMOST_FRAMES = 24;
    private static final int OUTERMOST_FRAMES = 8;

    /** The start of every class name that is no part of Sluice's API, whatever the packages below it are. */
    private static final String IMPLEMENTATION = "dev.sluice.internal.";

    /**
     * The JDK's classes on top of any parked thread's stack, which say nothing of what it waits for. Not static: a dump
     * may be taken with the heap full, and a class whose initializer fails can never be used again.
     */
    private final Pattern parking = Pattern.compile("jdk\\.internal\\..*|java\\.lang\\.(VirtualThread|System\\$).*"
            + "|.*\\.locks\\.(LockSupport|AbstractQueued\\w+)");

    private final StringBuilder text = new StringBuilder();

    private DumpText() {}

    static String of(PoolDump dump) {
        DumpText writer = new DumpText();
        writer.summarize(dump);
        dump.busy().stream().limit(MAX_GROUPS).forEach(writer::describe);
        if (dump.busy().size() > MAX_GROUPS) {
            writer.line("and " + (dump.busy().size() - MAX_GROUPS) + " smaller groups of threads");
        }
        return writer.text.toString();
    }

    private void summarize(PoolDump dump) {
        PoolStats stats = dump.stats();
        line("Pool \"" + dump.name() + "\" is " + stats.state() + (dump.paused() ? " and PAUSED" : "") + ": "
                + Math.min(stats.active(), stats.threads()) + " of " + stats.threads() + " threads busy, "
                + load(stats));
        dump.deadlocks().forEach(deadlock -> line("DEADLOCK: " + deadlock));
        explainSize(dump.config(), stats);
        explainLimit("", stats);
        Map<String, String> settings =
                Maps.filterValues(dump.config().toSettings(), value -> !value.equals("none") && !value.equals("false"));
        line("Settings: "
                + Joiner.on("; ").withKeyValueSeparator('=').join(Maps.transformValues(settings, DumpText::compact)));
        line("Ended: " + nonZero(stats.endings()));
        line("Rejections: " + nonZero(stats.rejections()));
        listLanes(dump.lanes());
        dump.haltedKeys().forEach((name, keys) -> line("HALTED keys of \"" + name + "\": " + abbreviate(keys)));
        line("Queued: " + taskCounts(dump.queued()));
    }

    /** There may be thousands, so only those with something to show have a line, the longest queue first. */
    private void listLanes(Map<String, PoolStats> lanes) {
        List<Map.Entry<String, PoolStats>> shown = lanes.entrySet().stream()
                .filter(lane -> hasWork(lane.getValue()) || hasRejections(lane.getValue()))
                .collect(Comparators.greatest(
                        MAX_LANES,
                        Map.Entry.comparingByValue(
                                Comparator.comparingInt(PoolStats::queued).thenComparingInt(PoolStats::active))));
        for (Map.Entry<String, PoolStats> entry : shown) {
            PoolStats lane = entry.getValue();
            line("Lane \"" + entry.getKey() + "\": " + lane.active() + " running, " + load(lane) + "; rejections: "
                    + nonZero(lane.rejections()));
            explainLimit("  ", lane);
        }
        if (shown.size() < lanes.size()) {
            line("Lanes: " + lanes.size() + " open, "
                    + lanes.values().stream().filter(DumpText::hasWork).count() + " with work");
        }
    }

    private static boolean hasWork(PoolStats lane) {
        return lane.active() > 0 || lane.queued() > 0 || lane.blockedSubmitters() > 0;
    }

    private static boolean hasRejections(PoolStats lane) {
        return lane.rejections().values().stream().anyMatch(count -> count > 0);
    }

    /** Adds a note where raising max-threads, which is the first thing that people try, would do nothing. */
    private void explainSize(PoolConfig config, PoolStats stats) {
        int queued = stats.queued() - stats.queuedInLanes();
        if (config.growth() == Growth.QUEUE_FIRST
                && queued > 0
                && queued < config.queueCapacity()
                && stats.active() >= Math.max(1, config.coreThreads())
                && stats.threads() < config.maxThreads()) {
            line("Note: under queue-first, threads above core-threads start only when the queue is full. To start them"
                    + " now, raise core-threads or set growth=threads-first.");
        }
    }

    private void explainLimit(String indent, PoolStats stats) {
        if (!stats.limitReason().isEmpty()) {
            line(indent + "Limit: " + stats.limit() + ". " + stats.limitReason());
        }
    }

    private void describe(PoolDump.Busy group) {
        line("");
        int count = group.threads().size();
        line(count + (count == 1 ? " thread " : " threads ") + group.state()
                + (group.longestRun().isZero() ? "" : ", busy for up to " + compact(group.longestRun()))
                + ": " + taskCounts(group.tasks()));
        line("  threads: " + abbreviate(group.threads()));
        if (group.waitingFor() != null) {
            line("  waiting for " + group.waitingFor());
        }
        trace(group.stack());
        if (group.owner() != null) {
            line("  held by \"" + group.owner() + "\"");
            trace(group.ownerStack());
        }
    }

    /** Of a deep stack, shows both ends: what the thread is doing, and the task that led there. */
    private void trace(List<StackTraceElement> stack) {
        List<StackTraceElement> frames = withoutParking(stack);
        int skipped = frames.size() - INNERMOST_FRAMES - OUTERMOST_FRAMES;
        if (skipped > 1) {
            frames.subList(0, INNERMOST_FRAMES).forEach(this::frame);
            line("    ... " + skipped + " frames");
            frames.subList(INNERMOST_FRAMES + skipped, frames.size()).forEach(this::frame);
        } else {
            frames.forEach(this::frame);
        }
    }

    /** Of a wait inside the pool, keeps only the outermost frame, which is the method that was called. */
    private List<StackTraceElement> withoutParking(List<StackTraceElement> stack) {
        List<StackTraceElement> frames = stack.stream()
                .dropWhile(frame -> parking.matcher(frame.getClassName()).matches())
                .toList();
        long inPool = frames.stream()
                .takeWhile(frame -> frame.getClassName().startsWith(IMPLEMENTATION))
                .count();
        return frames.subList((int) Math.max(0, inPool - 1), frames.size());
    }

    /** Leaves out the class loader and the module. */
    private void frame(StackTraceElement frame) {
        line("    at "
                + new StackTraceElement(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber()));
    }

    private static String compact(Duration time) {
        return compact(time.truncatedTo(ChronoUnit.MILLIS).toString());
    }

    /** Turns PT1M30S into 1m30s, which the parser of settings reads too. */
    private static String compact(String value) {
        return value.startsWith("PT") ? Ascii.toLowerCase(value.substring(2)) : value;
    }

    private static String load(PoolStats stats) {
        return stats.queued() + " queued"
                + (stats.oldestWait().isZero() ? "" : " (the oldest for " + compact(stats.oldestWait()) + ")")
                + (stats.scheduled() == 0 ? "" : ", " + stats.scheduled() + " scheduled")
                + (stats.blockedSubmitters() == 0 ? "" : ", " + stats.blockedSubmitters() + " submitters blocked");
    }

    private static String nonZero(Map<? extends Enum<?>, Long> counts) {
        return abbreviate(counts.entrySet().stream()
                .filter(count -> count.getValue() != 0)
                .map(count -> count.getValue() + " "
                        + Ascii.toLowerCase(count.getKey().name()).replace('_', ' '))
                .toList());
    }

    private static String taskCounts(Map<String, Integer> counts) {
        return abbreviate(counts.entrySet().stream()
                .map(kind -> kind.getValue() + " x " + kind.getKey())
                .toList());
    }

    private static String abbreviate(List<String> items) {
        String listed = items.stream()
                .limit(MAX_LISTED)
                .map(item -> Ascii.truncate(item, MAX_TEXT_LENGTH, "..."))
                .collect(Collectors.joining(", "));
        return items.isEmpty()
                ? "none"
                : items.size() > MAX_LISTED ? listed + " and " + (items.size() - MAX_LISTED) + " more" : listed;
    }

    private void line(String line) {
        text.append(CharMatcher.javaIsoControl().replaceFrom(line, '?')).append('\n');
    }
}
