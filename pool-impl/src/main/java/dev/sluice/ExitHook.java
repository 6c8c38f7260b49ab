package dev.sluice;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.Pool;
import dev.sluice.internal.diagnostics.StagedStop;
import java.lang.ref.WeakReference;
import java.time.Duration;

/** Stops a pool in stages when the JVM exits. A pool that terminates first removes its hook. */
final class ExitHook {

    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(1);

    /** How long a stop may take beyond its two waits. */
    private static final Duration MARGIN = Duration.ofSeconds(2);

    private ExitHook() {}

    static void install(PoolImpl pool, Duration grace) {
        WeakReference<PoolImpl> weakPool = new WeakReference<>(pool); // A pool with work is kept alive by its threads.
        Thread hook = new NamedThreads(pool.name(), false).newThread(() -> {
            PoolImpl live = weakPool.get();
            if (live != null) {
                stopWithinLimit(live, grace);
            }
        });
        hook.setName(pool.name() + "-exit");
        Runtime.getRuntime().addShutdownHook(hook);
        pool.atTermination(() -> {
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException exiting) {
                // The JVM is exiting already, which cannot be asked beforehand.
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
        Uninterruptibles.joinUninterruptibly(stopper, AFTER_INTERRUPT.plus(MARGIN));
        if (stopper.isAlive()) {
            report(pool, "a callback or listener did not return");
        }
    }

    /** Not to the log: java.util.logging and its like close their handlers in hooks that run beside this one. */
    private static void report(Pool pool, Object summary) {
        System.err.println("Pool \"" + pool.name() + "\" stopped at exit: " + summary);
    }
}
