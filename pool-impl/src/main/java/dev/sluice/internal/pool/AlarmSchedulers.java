package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.sluice.internal.callback.CallbackThreads;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.task.ExpirySweep;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.wait.AdaptiveSpinner;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/** A pool's alarm schedulers, each made on first use, and the threads that run the users' code which alarms set off. */
final class AlarmSchedulers {

    private static final String DEADLINES = "deadlines";
    private static final String SAMPLER = "sampler";

    private final String poolName;
    private final CallbackThreads callbacks;
    private final ThreadFactory factory;
    private final AdaptiveSpinner spinner;
    private volatile ImmutableMap<String, AlarmScheduler> byName = ImmutableMap.of();
    private boolean closed;

    AlarmSchedulers(String poolName, ThreadFactory factory, AdaptiveSpinner spinner) {
        this.poolName = poolName;
        this.factory = factory;
        this.spinner = spinner;
        callbacks = new CallbackThreads(poolName + "-callbacks", factory);
    }

    AlarmScheduler forDeadlines() {
        return named(DEADLINES);
    }

    AlarmScheduler forSweeps() {
        return named(ExpirySweep.SCHEDULER);
    }

    AlarmScheduler forSamples() {
        return named(SAMPLER);
    }

    AlarmScheduler named(String name) {
        return named(name, factory);
    }

    AlarmScheduler named(String name, ThreadFactory threads) {
        AlarmScheduler made = byName.get(name);
        return made != null ? made : make(name, threads);
    }

    private synchronized AlarmScheduler make(String name, ThreadFactory threads) {
        AlarmScheduler made = byName.get(name);
        if (made == null) {
            // The watchdog has a factory of its own. It sets off no callback, and must not keep the pool reachable.
            Runnable onThreadStart = threads == factory ? () -> Callbacks.sendTo(callbacks) : () -> {};
            // A manual clock stops at each alarm of a tracked thread, which would be too often for those that poll.
            boolean polls = threads != factory || name.equals(SAMPLER);
            made = new AlarmScheduler(
                    poolName + "-" + name, polls ? threads : this::newTracked, onThreadStart, spinner);
            if (closed) {
                close(name, made);
            }
            byName = ImmutableMap.<String, AlarmScheduler>builder()
                    .putAll(byName)
                    .put(name, made)
                    .buildOrThrow();
        }
        return made;
    }

    private Thread newTracked(Runnable body) {
        Thread thread = requireNonNull(factory.newThread(body), "the thread factory returned null");
        spinner.platform().track(thread);
        return thread;
    }

    /** Starts the thread of any scheduler that has alarms and lacks one, or throws the reason why not. */
    void ensureThreads() {
        for (AlarmScheduler alarms : byName.values()) {
            if (alarms.size() > 0) {
                alarms.ensureThread();
            }
        }
    }

    boolean hasCallbacks() {
        return !callbacks.isIdle();
    }

    void interruptCallbacks() {
        callbacks.threads().forEach(Thread::interrupt);
    }

    /** Tells every thread to exit. */
    synchronized void close() {
        closed = true;
        byName.forEach(AlarmSchedulers::close);
        callbacks.close();
    }

    /** Deadlines outlive the pool, for a task that is still running on its caller or in another executor. */
    private static void close(String name, AlarmScheduler alarms) {
        if (name.equals(DEADLINES)) {
            alarms.closeWhenEmpty();
        } else {
            alarms.close();
        }
    }

    /** Passes on each thread that termination is to wait for, and that may be alive. */
    void forEachExitingThread(Consumer<Thread> action) {
        for (AlarmScheduler alarms : byName.values()) {
            alarms.exitingThreads().forEach(action);
        }
        callbacks.threads().forEach(action);
    }
}
