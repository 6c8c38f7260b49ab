package dev.sluice.metrics;

import static io.micrometer.core.instrument.Meter.Type.COUNTER;
import static io.micrometer.core.instrument.Meter.Type.GAUGE;
import static io.micrometer.core.instrument.binder.BaseUnits.TASKS;
import static io.micrometer.core.instrument.binder.BaseUnits.THREADS;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One counter or gauge, and how to get its value from a reading. {@link #ALL} is the table of them. */
record Measure(
        Meter.Type type,
        String name,
        Tags tags,
        @Nullable String unit,
        String description,
        ToDoubleFunction<Reading> value) {

    static final ImmutableList<Measure> ALL = ImmutableList.<Measure>builder()
            .addAll(ofJdkPool())
            .addAll(ofSluice())
            .addAll(byTag())
            .build();

    /** Those that need the clock, and so come with the timers. */
    static final ImmutableList<Measure> TIMED = ImmutableList.of(
            counter(
                    "executor.busy",
                    "seconds",
                    "Time that threads have spent in tasks, running ones included",
                    r -> seconds(r.stats().busyTime())),
            gauge(
                    "executor.queue.age",
                    "seconds",
                    "How long the oldest queued task has waited",
                    r -> seconds(r.stats().oldestWait())));

    /** The names, types and units here are those of Micrometer's own binder, and dashboards depend on them. */
    private static ImmutableList<Measure> ofJdkPool() {
        return ImmutableList.of(
                counter("executor.completed", TASKS, "Tasks that the pool has finished with", Reading::completed),
                gauge(
                        "executor.active",
                        THREADS,
                        "Threads that are running a task",
                        r -> r.stats().active()),
                gauge(
                        "executor.queued",
                        TASKS,
                        "Tasks that wait for a thread",
                        r -> r.stats().queued()),
                gauge("executor.queue.remaining", TASKS, "Room left in the queue", Reading::queueRemaining),
                gauge(
                        "executor.pool.size",
                        THREADS,
                        "Threads, busy or idle",
                        r -> r.stats().threads()),
                gauge("executor.pool.core", THREADS, "Threads that stay when idle", Reading::coreThreads),
                gauge("executor.pool.max", THREADS, "The most threads that the pool may have", Reading::maxThreads));
    }

    private static ImmutableList<Measure> ofSluice() {
        return ImmutableList.of(
                counter(
                        "executor.failed",
                        TASKS,
                        "Tasks that threw",
                        r -> r.stats().failed()),
                counter(
                        "executor.caller.runs",
                        TASKS,
                        "Tasks run by their submitter",
                        r -> r.stats().ranInCaller()),
                counter(
                        "executor.pool.started",
                        THREADS,
                        "Threads that have joined",
                        r -> r.stats().threadsStarted()),
                counter(
                        "executor.pool.retired",
                        THREADS,
                        "Threads that have left",
                        r -> r.stats().threadsRetired()),
                gauge(
                        "executor.pool.largest",
                        THREADS,
                        "The most threads at once",
                        r -> r.stats().largestThreads()),
                gauge(
                        "executor.utilization",
                        null,
                        "The share of the most threads that is running tasks",
                        r -> (double) r.stats().active() / r.maxThreads()),
                gauge(
                        "executor.scheduled",
                        TASKS,
                        "Timers that are not yet due",
                        r -> r.stats().scheduled()),
                gauge(
                        "executor.blocked",
                        THREADS,
                        "Submitters that wait for room",
                        r -> r.stats().blockedSubmitters()));
    }

    /** Every series exists from the start, so that an alert sees its first step up from zero. */
    private static ImmutableList<Measure> byTag() {
        ImmutableList.Builder<Measure> measures = ImmutableList.builder();
        for (RejectReason reason : RejectReason.values()) {
            measures.add(counter(
                            "executor.rejections",
                            TASKS,
                            "Tasks that the pool could not take",
                            r -> r.stats().rejections(reason))
                    .tagged(Naming.REASON, reason));
        }
        for (Ending ending : Ending.values()) {
            measures.add(counter(
                            "executor.ended",
                            TASKS,
                            "Tasks by what became of them",
                            r -> r.stats().ended(ending))
                    .tagged(Naming.ENDING, ending));
        }
        for (PoolState state : PoolState.values()) {
            measures.add(
                    gauge("executor.state", null, "1 for the pool's state, else 0", r -> r.state() == state ? 1 : 0)
                            .tagged(Naming.STATE, state));
        }
        return measures.build();
    }

    private static Measure counter(String name, String unit, String description, ToDoubleFunction<Reading> value) {
        return new Measure(COUNTER, name, Tags.empty(), unit, description, value);
    }

    private static Measure gauge(
            String name, @Nullable String unit, String description, ToDoubleFunction<Reading> value) {
        return new Measure(GAUGE, name, Tags.empty(), unit, description, value);
    }

    private static double seconds(Duration time) {
        return time.toSeconds() + time.toNanosPart() / 1e9;
    }

    private Measure tagged(String key, Enum<?> constant) {
        return new Measure(type, name, Tags.of(key, Ascii.toLowerCase(constant.name())), unit, description, value);
    }
}
