package dev.sluice.internal.pool;

import com.google.common.base.CharMatcher;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.reflect.Reflection;
import dev.sluice.api.DeadlineException;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * Initializes, with the first pool, the classes that the engine may first need when memory or stack has run out: to deal
 * with an error, or on a path that is seldom taken. Even an {@code instanceof} loads its class, and one
 * whose initializer fails is dead for good.
 */
public final class Preload {
    /** By name, since most are private to their packages. {@code PreloadTest} finds any that is missing. */
    private static final String[] OWN = {
        "adaptive.ChangeDetector$Change",
        "adaptive.LimitChange$Cause",
        "agent.Agents",
        "batch.GroupMember",
        "batch.TaskGroupImpl",
        "callback.Callbacks",
        "cancel.CancelScope",
        "diagnostics.LabelReader",
        "engine.SourceDrainer",
        "engine.StartFailure$NullThread",
        "engine.Worker",
        "executor.AdmissionResult",
        "keyed.KeyBounds$Bound",
        "keyed.KeyedSubmission",
        "lane.LaneDispatcher",
        "pool.LoadSampler",
        "schedule.PeriodicRuns",
        "schedule.ScheduledTask",
        "stats.WorkerCounters",
        "submit.JdkHandlers",
        "submit.RejectionImpl",
        "task.Callables",
        "task.CompletableTask",
        "task.ComposedTask",
        "task.ComposedTask$Finisher",
        "task.DeadlineCallable",
        "task.DecoratedCallable",
        "task.DecoratedRunnable",
        "task.QueuedTasks",
        "task.TaskFuture",
        "task.TrackedFutureTask",
        "task.WaitNode",
        "time.AlarmScheduler",
        "time.WheelStripe",
        "util.Backoff",
        "util.Log",
        "util.StackSpace",
        "util.Threads",
        "util.Timestamps",
        "wait.EventCount$Order",
        "wait.WaiterList$Status",
        "worker.InterruptGuard"
    };

    private Preload() {}

    public static void run() {
        Reflection.initialize(
                CharMatcher.javaIsoControl().getClass(),
                CompletableFuture.class,
                DeadlineException.Kind.class,
                FutureTask.class,
                Ints.class,
                LongMath.class,
                Longs.class,
                OptionalLong.class,
                Stream.empty().getClass(),
                Thread.State.class,
                ThreadLocalRandom.class);
        String root = Preload.class.getName().replace("pool.Preload", "");
        try {
            for (String name : OWN) {
                Class.forName(root.concat(name));
            }
        } catch (ClassNotFoundException e) {
            throw new LinkageError("Sluice's jar is not whole", e);
        }
    }
}
