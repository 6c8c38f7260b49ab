package dev.sluice;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.Pool;
import dev.sluice.internal.diagnostics.StagedStop;
import java.lang.ref.WeakReference;
import java.time.Duration;

/** Stops a pool in stages when the JVM exits. A pool that ends first takes its hook away, and so is not kept by it. */
final class ExitHook {

    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(1);

    /** What a stop is allowed beyond its two waits. */
    private static final Duration ALLOWANCE = Duration.ofSeconds(2);

    private ExitHook() {}

    static void install(PoolImpl pool, Duration grace) {
        WeakReference<PoolImpl> unlessDropped = new WeakReference<>(pool); // One with work is kept by its threads.
        Thread hook = new NamedThreads(pool.name(), false).newThread(() -> {
            PoolImpl live = unlessDropped.get();
            if (live != null) {
                stopWithinLimit(live, grace);
            }
        });
        hook.setName(pool.name() + "-exit");
        Runtime.getRuntime().addShutdownHook(hook);
        AtTermination.run(pool, () -> {
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException exiting) {
                // The JVM has the hook in hand, and has no way to be asked beforehand.
            }
        });
    }

    /** On a thread of its own, since a stop runs callbacks, and one that blocks must not keep the JVM from exiting. */
    private static void stopWithinLimit(PoolImpl pool, Duration grace) {
        Thread stopper = new NamedThreads(pool.name(), true)
                .newThread(() -> report(pool, new StagedStop(pool.core, true).run(grace, AFTER_INTERRUPT)));
        stopper.setName(pool.name() + "-stop");
        stopper.start();
        Uninterruptibles.joinUninterruptibly(stopper, grace);
        Uninterruptibles.joinUninterruptibly(stopper, AFTER_INTERRUPT.plus(ALLOWANCE));
        if (stopper.isAlive()) {
            report(pool, "a callback or listener did not return");
        }
    }

    /** Not to the log: java.util.logging and its like drop their handlers in hooks that run beside this one. */
    private static void report(Pool pool, Object outcome) {
        System.err.println("Pool \"" + pool.name() + "\" stopped at exit: " + outcome);
    }
}
