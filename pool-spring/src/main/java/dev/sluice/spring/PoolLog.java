package dev.sluice.spring;

import com.google.common.base.Joiner;
import dev.sluice.api.Lane;
import dev.sluice.api.Limiter;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import java.util.Map;
import org.springframework.core.log.LogAccessor;

/** Logs lines about a pool or a limiter. It uses no format string, so a pool's name may hold any character. */
final class PoolLog {

    /** Spring's logger, since the JDK's logging has shut down by the time that a signal stops the pools. */
    private static final LogAccessor LOG = new LogAccessor("dev.sluice.spring");

    private PoolLog() {}

    static void info(Monitored pool, String message) {
        LOG.info(line(pool, message));
    }

    static void warn(Monitored pool, String message) {
        LOG.warn(line(pool, message));
    }

    static void error(Monitored pool, String message, Throwable cause) {
        LOG.error(cause, line(pool, message));
    }

    static void error(String message, Throwable cause) {
        LOG.error(cause, message);
    }

    static String settingsOf(Monitored pool) {
        return join(pool.settings());
    }

    static String join(Map<String, String> settings) {
        return Joiner.on(", ").withKeyValueSeparator('=').join(settings);
    }

    private static String line(Monitored pool, String message) {
        String kind = pool instanceof Pool
                ? "Pool"
                : pool instanceof Lane ? "Lane" : pool instanceof Limiter ? "Limiter" : "Keyed executor";
        return kind + " \"" + pool.name() + "\": " + message;
    }
}
