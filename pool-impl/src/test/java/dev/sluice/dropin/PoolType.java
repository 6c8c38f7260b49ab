package dev.sluice.dropin;

import static java.util.concurrent.TimeUnit.HOURS;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/** The three ways to get a {@link ThreadPoolExecutor}. */
enum PoolType {
    JDK,
    SLUICE,
    BUILDER;

    /** A pool whose threads outlast any test, unless it shortens the keep-alive. */
    ThreadPoolExecutor create(int core, int max, BlockingQueue<Runnable> queue) {
        return switch (this) {
            case JDK -> new ThreadPoolExecutor(core, max, 1, HOURS, queue);
            case SLUICE -> new SluiceExecutor(core, max, 1, HOURS, queue);
            case BUILDER ->
                (ThreadPoolExecutor) Sluice.builder("contract")
                        .coreThreads(core)
                        .maxThreads(max)
                        .keepAlive(Duration.ofHours(1))
                        .queue(queue)
                        .threadFactory(Executors.defaultThreadFactory())
                        .build();
        };
    }

    /** The same, of a subclass that does what {@code overrides} says. */
    ThreadPoolExecutor subclass(int core, int max, BlockingQueue<Runnable> queue, Overrides overrides) {
        return switch (this) {
            case JDK -> overrides.new OnJdk(core, max, queue);
            case SLUICE -> overrides.new OnSluice(core, max, queue);
            case BUILDER -> throw new IllegalArgumentException("a builder's pool cannot be subclassed");
        };
    }
}
