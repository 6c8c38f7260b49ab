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

/** One counter or gauge, and how to get its value from a snapshot. {@link #ALL} is the table of them. */
record MeterSpec(
        Meter.Type type,
        String name,
        Tags tags,
        @Nullable String unit,
        String description,
        ToDoubleFunction<PoolSnapshot> value) {

    static final ImmutableList<MeterSpec> ALL = ImmutableList.<MeterSpec>builder()
            .addAll(jdkPoolMeters())
            .addAll(sluiceMeters())
            .addAll(taggedMeters())
            .build();

    /** The meters that need tasks to be timed. They are registered only along with the timers. */
    static final ImmutableList<MeterSpec> TIMED = ImmutableList.of(
            counter(
                    "executor.busy",
                    "seconds",
                    "Time that threads have spent in tasks, running ones included",
                    s -> seconds(s.stats().busyTime())),
            gauge(
                    "executor.queue.age",
                    "seconds",
                    "How long the oldest queued task has waited",
                    s -> seconds(s.stats().oldestWait())));

    /** The names, types and units here are those of Micrometer's own binder, and dashboards depend on them. */
    private static ImmutableList<MeterSpec> jdkPoolMeters() {
        return ImmutableList.of(
                counter("executor.completed", TASKS, "Tasks that the pool has finished with", PoolSnapshot::completed),
                gauge(
                        "executor.active",
                        THREADS,
                        "Threads that are running a task",
                        s -> s.stats().active()),
                gauge(
                        "executor.queued",
                        TASKS,
                        "Tasks that wait for a thread",
                        s -> s.stats().queued()),
                gauge("executor.queue.remaining", TASKS, "Room left in the queue", PoolSnapshot::queueRemaining),
                gauge(
                        "executor.pool.size",
                        THREADS,
                        "Threads, busy or idle",
                        s -> s.stats().threads()),
                gauge("executor.pool.core", THREADS, "Threads that stay when idle", PoolSnapshot::coreThreads),
                gauge(
                        "executor.pool.max",
                        THREADS,
                        "The most threads that the pool may have",
                        PoolSnapshot::maxThreads));
    }

    private static ImmutableList<MeterSpec> sluiceMeters() {
        return ImmutableList.of(
                counter(
                        "executor.failed",
                        TASKS,
                        "Tasks that threw",
                        s -> s.stats().failed()),
                counter(
                        "executor.caller.runs",
                        TASKS,
                        "Tasks run by their submitter",
                        s -> s.stats().ranInCaller()),
                counter(
                        "executor.pool.started",
                        THREADS,
                        "Threads that have joined",
                        s -> s.stats().threadsStarted()),
                counter(
                        "executor.pool.retired",
                        THREADS,
                        "Threads that have left",
                        s -> s.stats().threadsRetired()),
                gauge(
                        "executor.pool.largest",
                        THREADS,
                        "The most threads at once",
                        s -> s.stats().largestThreads()),
                gauge(
                        "executor.limit",
                        TASKS,
                        "The most tasks that may run at once",
                        s -> s.stats().limit()),
                gauge(
                        "executor.limit.suggested",
                        TASKS,
                        "The limit that would be tried, while that is only observed",
                        s -> s.stats().suggestedLimit()),
                gauge(
                        "executor.utilization",
                        null,
                        "The share of the most threads that is running tasks",
                        s -> (double) s.stats().active() / s.maxThreads()),
                gauge(
                        "executor.scheduled",
                        TASKS,
                        "Timers that are not yet due",
                        s -> s.stats().scheduled()),
                gauge(
                        "executor.blocked",
                        THREADS,
                        "Submitters that wait for room",
                        s -> s.stats().blockedSubmitters()));
    }

    /** Every series exists from the start, so that an alert sees its first step up from zero. */
    private static ImmutableList<MeterSpec> taggedMeters() {
        ImmutableList.Builder<MeterSpec> specs = ImmutableList.builder();
        for (RejectReason reason : RejectReason.values()) {
            specs.add(counter(
                            "executor.rejections",
                            TASKS,
                            "Tasks that the pool could not take",
                            s -> s.stats().rejections(reason))
                    .tagged(MeterNaming.REASON, reason));
        }
        for (Ending ending : Ending.values()) {
            specs.add(counter(
                            "executor.ended",
                            TASKS,
                            "Tasks by what became of them",
                            s -> s.stats().ended(ending))
                    .tagged(MeterNaming.ENDING, ending));
        }
        for (PoolState state : PoolState.values()) {
            specs.add(gauge("executor.state", null, "1 for the pool's state, else 0", s -> s.state() == state ? 1 : 0)
                    .tagged(MeterNaming.STATE, state));
        }
        return specs.build();
    }

    private static MeterSpec counter(
            String name, String unit, String description, ToDoubleFunction<PoolSnapshot> value) {
        return new MeterSpec(COUNTER, name, Tags.empty(), unit, description, value);
    }

    private static MeterSpec gauge(
            String name, @Nullable String unit, String description, ToDoubleFunction<PoolSnapshot> value) {
        return new MeterSpec(GAUGE, name, Tags.empty(), unit, description, value);
    }

    private static double seconds(Duration time) {
        return time.toSeconds() + time.toNanosPart() / 1e9;
    }

    private MeterSpec tagged(String key, Enum<?> constant) {
        return new MeterSpec(type, name, Tags.of(key, Ascii.toLowerCase(constant.name())), unit, description, value);
    }
}
