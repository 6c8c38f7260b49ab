package dev.sluice.internal.pool;

import com.google.common.collect.ImmutableMap;
import dev.sluice.internal.time.Clockwork;
import dev.sluice.internal.wait.Platform;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/** A pool's clockworks, each made on first use. Deadlines have their own, so that their callbacks delay no timer. */
public final class Clocks {

    private final String poolName;
    private final ThreadFactory factory;
    private final Platform platform;
    private volatile ImmutableMap<String, Clockwork> byName = ImmutableMap.of();

    Clocks(String poolName, ThreadFactory factory, Platform platform) {
        this.poolName = poolName;
        this.factory = factory;
        this.platform = platform;
    }

    Clockwork forDeadlines() {
        return named("deadlines");
    }

    public Clockwork named(String name) {
        return named(name, factory);
    }

    public Clockwork named(String name, ThreadFactory threads) {
        Clockwork made = byName.get(name);
        return made != null ? made : make(name, threads);
    }

    private synchronized Clockwork make(String name, ThreadFactory threads) {
        Clockwork made = byName.get(name);
        if (made == null) {
            made = new Clockwork(poolName + "-" + name, threads, platform);
            byName = ImmutableMap.<String, Clockwork>builder()
                    .putAll(byName)
                    .put(name, made)
                    .buildOrThrow();
        }
        return made;
    }

    /** Tells their threads to go, and passes on each that may still be alive. */
    void close(Consumer<Thread> leaving) {
        for (Clockwork clockwork : byName.values()) {
            clockwork.close().forEach(leaving);
        }
    }
}
