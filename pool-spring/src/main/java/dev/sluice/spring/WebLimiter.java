package dev.sluice.spring;

import com.google.common.collect.Maps;
import dev.sluice.Sluice;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Limiter;
import dev.sluice.api.LimiterSettings;
import dev.sluice.api.PoolConfig;
import java.util.Map;
import java.util.function.Supplier;

/** The limiter in front of a servlet application. It fits the settings that were asked for to the server's threads. */
final class WebLimiter {

    static final String NAME = "web-requests";

    /** Read at each change, since a pool that serves the requests may have been resized. */
    private final Supplier<ServerThreads> server;

    private final Limiter limiter;

    /** Kept apart from the limiter's own, so that they come back when it is switched on again. */
    private PoolConfig requested;

    WebLimiter(PoolConfig requested, Supplier<ServerThreads> server) {
        this.server = server;
        this.requested = requested;
        limiter = Sluice.limiter(NAME, settings -> fit(settings, requested, server.get()));
    }

    Limiter limiter() {
        return limiter;
    }

    /** @throws IllegalArgumentException if any change is bad; none is then made */
    synchronized void reconfigure(Map<String, String> changes) {
        replace(WebProperties.change(requested, changes));
    }

    synchronized void replace(PoolConfig changed) {
        limiter.reconfigure(settings -> fit(settings, changed, server.get()));
        requested = changed;
    }

    synchronized void fitToServer() {
        replace(requested);
    }

    /** The settings in force, by name. */
    Map<String, String> settings() {
        return Maps.filterKeys(limiter.config().toSettings(), WebProperties.SETTINGS::contains);
    }

    private static void fit(LimiterSettings settings, PoolConfig requested, ServerThreads server) {
        settings.adaptive(requested.adaptive());
        if (requested.adaptive() == AdaptiveMode.ON) {
            settings.threads(Math.min(requested.maxThreads(), server.capacity()))
                    .capacity(server.capacity())
                    .maxWait(requested.maxWait().orElse(null));
        } else { // Whoever switches it off, or only observes, expects the server to act as it did without it.
            settings.threads(server.withoutLimiter())
                    .capacity(PoolConfig.UNBOUNDED)
                    .maxWait(null);
        }
    }
}
