package dev.sluice;

import dev.sluice.api.Pool;
import java.time.Duration;

/** Stops a pool in stages when the JVM exits. A pool that ends first takes its hook away, and so is not kept by it. */
final class ExitHook {

    private ExitHook() {}

    static void install(Pool pool, Duration grace) {
        Thread hook = new NamedThreads(pool.name(), false).newThread(() -> {
            // Not to the log: java.util.logging and its like drop their handlers in hooks that run beside this one.
            System.err.println("Pool \"" + pool.name() + "\" stopped at exit: " + pool.stop(grace));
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
}
