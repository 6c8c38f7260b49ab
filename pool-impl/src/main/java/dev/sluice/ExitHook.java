package dev.sluice;

import dev.sluice.api.Pool;
import dev.sluice.api.StopReport;
import dev.sluice.internal.pool.Log;
import java.lang.System.Logger.Level;
import java.time.Duration;

/** Stops a pool in stages when the JVM exits. A pool that ends first takes its hook away, and so is not kept by it. */
final class ExitHook {

    private ExitHook() {}

    static void install(Pool pool, Duration grace) {
        Thread hook = new NamedThreads(pool.name(), false).newThread(() -> {
            StopReport report = pool.stop(grace);
            Log.log(report.drained() ? Level.INFO : Level.WARNING, pool.name(), "stopped at exit: " + report, null);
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
