package dev.sluice.lanes;

import static dev.sluice.api.Priority.LOW;

import dev.sluice.Sluice;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.Fixture;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The kinds of child executor. */
enum ChildKind {
    LANE,
    PRIORITY,
    KEY;

    /** A lane, a priority lane or one key, behind the methods that they share. */
    record Opened(
            Pool pool,
            Monitored child,
            Executor executor,
            Predicate<Runnable> offer,
            Function<Callable<Object>, Future<Object>> submitter,
            Runnable shutdown,
            Supplier<List<Runnable>> shutdownNow,
            AutoCloseable closeable) {

        Future<Object> submit(Callable<Object> task) {
            return submitter.apply(task);
        }
    }

    /** On a pool of one thread, with that pool's reject handler and room for two tasks to wait. */
    Opened open(Fixture fixture, Sluice.Builder builder) {
        builder.threads(1).queueCapacity(2);
        Pool pool = fixture.build(this == PRIORITY ? builder.priorities() : builder);
        RejectHandler handler = pool.config().rejectHandler();
        if (this == KEY) {
            KeyedExecutor<String> keyed =
                    pool.keyed("k", keys -> keys.capacity(3).onReject(handler));
            return new Opened(
                    pool,
                    keyed,
                    task -> keyed.execute("key", task),
                    task -> keyed.tryExecute("key", task),
                    task -> keyed.submit("key", task),
                    keyed::shutdown,
                    keyed::shutdownNow,
                    keyed);
        }
        Lane lane = this == PRIORITY
                ? pool.priority(LOW)
                : pool.lane("l", settings -> settings.queueCapacity(2).onReject(handler));
        return new Opened(pool, lane, lane, lane::tryExecute, lane::submit, lane::shutdown, lane::shutdownNow, lane);
    }
}
