package dev.sluice.internal.pool;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.reflect.Reflection;
import dev.sluice.api.DeadlineException;
import java.util.OptionalLong;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Initializes, with the first pool, the classes that the engine may first need when memory or stack has run out: to deal
 * with an error, or on a path that is seldom taken. Even an {@code instanceof} loads its class, and one
 * whose initializer fails is dead for good.
 *
 * <p>On Java 25 a lambda can be dead for good too, if its first use finds the heap full. It cannot be linked from here, so
 * the path on which a worker waits for a task has none.
 */
final class Preload {
    /** By name, since most are private to their packages. {@code PreloadTest} finds any that is missing. */
    private static final String[] OWN = {
        "layer.Branch$Room",
        "layer.Entry",
        "layer.Group",
        "layer.Timer",
        "layer.Timers",
        "pool.Crowd",
        "pool.Doorbell",
        "pool.JdkHandlers",
        "pool.Refusal",
        "pool.Relay",
        "pool.Shift",
        "pool.Tally",
        "pool.Verdict",
        "pool.Worker",
        "task.Agents",
        "task.Callbacks",
        "task.DecoratedRunnable",
        "task.DecoratedWork",
        "task.Endings",
        "task.LimitedWork",
        "task.PromisedTask",
        "task.TaskFuture",
        "task.TrackedFutureTask",
        "task.Watcher",
        "task.Work",
        "time.Clockwork",
        "time.Dial",
        "wait.Backoff",
        "wait.Headroom",
        "wait.Log",
        "wait.Sleepers$Status",
        "wait.Threads",
        "watch.LabelReader"
    };

    private Preload() {}

    static void run() {
        Reflection.initialize(
                DeadlineException.Kind.class,
                FutureTask.class,
                Ints.class,
                LongMath.class,
                Longs.class,
                OptionalLong.class,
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
