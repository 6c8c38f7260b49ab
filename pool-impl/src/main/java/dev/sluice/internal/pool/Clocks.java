package dev.sluice.internal.pool;

import com.google.common.collect.ImmutableMap;
import dev.sluice.internal.task.Callbacks;
import dev.sluice.internal.time.Clockwork;
import dev.sluice.internal.wait.Platform;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/** A pool's clockworks, each made on first use, and the threads that run the users' code which they set off. */
public final class Clocks {

    private static final String DEADLINES = "deadlines";

    private final String poolName;
    private final CallbackThreads callbacks;
    private final ThreadFactory factory;
    private final Platform platform;
    private volatile ImmutableMap<String, Clockwork> byName = ImmutableMap.of();
    private boolean closed;

    Clocks(String poolName, ThreadFactory factory, Platform platform) {
        this.poolName = poolName;
        this.factory = factory;
        this.platform = platform;
        callbacks = new CallbackThreads(poolName + "-callbacks", factory);
    }

    Clockwork forDeadlines() {
        return named(DEADLINES);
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
            // The watchdog ends no future, and must not reach the user's factory, which may hold the pool.
            Runnable onThreadStart = threads == factory ? () -> Callbacks.sendTo(callbacks) : () -> {};
            made = new Clockwork(poolName + "-" + name, threads, onThreadStart, platform);
            if (closed) {
                close(name, made);
            }
            byName = ImmutableMap.<String, Clockwork>builder()
                    .putAll(byName)
                    .put(name, made)
                    .buildOrThrow();
        }
        return made;
    }

    /** Starts the thread of any clockwork that has alarms and lacks one, or throws the reason why not. */
    void ensureThreads() {
        for (Clockwork clockwork : byName.values()) {
            if (clockwork.size() > 0) {
                clockwork.ensureThread();
            }
        }
    }

    void interruptCallbacks() {
        callbacks.threads().forEach(Thread::interrupt);
    }

    /** Tells every thread to go. */
    synchronized void close() {
        closed = true;
        byName.forEach(Clocks::close);
        callbacks.close();
    }

    /** Deadlines outlive the pool, for a task that is still running on its caller or in another executor. */
    private static void close(String name, Clockwork clockwork) {
        if (name.equals(DEADLINES)) {
            clockwork.closeWhenEmpty();
        } else {
            clockwork.close();
        }
    }

    /** Passes on each thread that termination is to wait for, and that may be alive. */
    void forEachLeaving(Consumer<Thread> action) {
        for (Clockwork clockwork : byName.values()) {
            clockwork.leavingThreads().forEach(action);
        }
        callbacks.threads().forEach(action);
    }
}
