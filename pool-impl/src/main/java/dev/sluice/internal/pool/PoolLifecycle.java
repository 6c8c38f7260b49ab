package dev.sluice.internal.pool;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolState;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.wait.Log;
import dev.sluice.internal.wait.Platform;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A pool's own life cycle. It has terminated once its last hooks have run, and every thread that it had is dead. */
final class PoolLifecycle extends Lifecycle {
    private final Manager manager;
    private final Control control;

    /** Workers that have retired. The JVM holds each thread until it has died, and this holds it no longer. */
    @SuppressWarnings("JdkObsolete") // An ArrayDeque adds first and grows second, and is left broken if that fails.
    private final Deque<WeakReference<Thread>> exiting = new LinkedList<>();

    private volatile boolean complete;

    PoolLifecycle(Manager manager) {
        super(manager.platform(), manager.listeners(), manager.recovery());
        this.manager = manager;
        control = manager.control();
    }

    @Override
    protected boolean advanceTo(PoolState target) {
        return control.advanceTo(target);
    }

    @Override
    protected void applyState() {
        manager.wakeWorkers();
        manager.queue().wakeSubmitters();
        for (Layer layer : manager.layers().all()) {
            layer.poolChanged();
        }
        manager.crew().hireIfShort();
    }

    @Override
    protected void stopTasks(List<Runnable> unrun) {
        manager.crew().roster().forEach(worker -> worker.thread().interrupt());
        manager.clocks().interruptCallbacks();
        Function<Runnable, Ending> handBack = task -> Endings.handBack(task, unrun);
        manager.queue().drain(task -> manager.desk().end(task, handBack));
        for (Layer layer : manager.layers().all()) {
            layer.removeAll(handBack);
        }
        manager.capacityFreed();
    }

    @Override
    protected boolean isShutDown() {
        return !Control.isRunning(control.get());
    }

    @Override
    protected boolean tryEnd() {
        for (long seen = control.get(); !Control.hasEnded(seen); seen = control.get()) {
            if (Control.isResizing(seen) || isHeldUp()) {
                return false; // Each of those is followed by another attempt.
            }
            if (!Control.isStopping(seen)
                    && !(manager.queue().isEmpty() && manager.layers().isEmpty())) {
                return false;
            }
            if (Control.workers(seen) > 0) {
                manager.wakeWorkers(); // Some may be asleep since before the last task was taken.
                return false;
            }
            control.tryEnd(seen);
        }
        manager.clocks().close();
        manager.observer().ended();
        return true;
    }

    @Override
    protected void terminated() {
        try {
            manager.hooks().terminated();
        } catch (Throwable thrown) {
            Log.uncaught(manager.name(), thrown);
        }
    }

    void expectExit(Thread thread) {
        synchronized (exiting) {
            // Threads die in about the order that they retire, so pruning from the front keeps this short.
            while (!exiting.isEmpty() && !isAlive(exiting.element().get())) {
                exiting.remove();
            }
            exiting.add(new WeakReference<>(thread));
        }
    }

    /** The threads on their way out. Those that run callbacks are read last, since the others may start one. */
    private List<Thread> stillAlive() {
        List<Thread> alive = new ArrayList<>();
        synchronized (exiting) {
            for (WeakReference<Thread> worker : exiting) {
                addIfAlive(worker.get(), alive);
            }
        }
        manager.clocks().forEachLeaving(thread -> addIfAlive(thread, alive));
        return alive;
    }

    private static void addIfAlive(@Nullable Thread thread, List<Thread> alive) {
        if (thread != null && thread.isAlive()) {
            alive.add(thread);
        }
    }

    private static boolean isAlive(@Nullable Thread thread) {
        return thread != null && thread.isAlive();
    }

    /** Whether termination would wait for the caller, which is no worker. */
    boolean awaitsCaller() {
        return isInCallback() || stillAlive().contains(Thread.currentThread());
    }

    /** To one of the pool's last threads, the pool has terminated once the others have gone. */
    boolean isComplete() {
        if (complete || !isFinished()) {
            return complete;
        }
        List<Thread> alive = stillAlive();
        if (alive.isEmpty()) {
            complete = true;
        }
        alive.remove(Thread.currentThread());
        return alive.isEmpty();
    }

    boolean await(long nanos) throws InterruptedException {
        Platform clock = Platform.system();
        long start = clock.startOfWait(nanos);
        if (!awaitFinish(nanos)) {
            return false;
        }
        while (!isComplete()) {
            long remaining = clock.remaining(start, nanos);
            if (remaining <= 0) {
                return false;
            }
            for (Thread thread : stillAlive()) {
                if (thread != Thread.currentThread()) {
                    NANOSECONDS.timedJoin(thread, clock.remaining(start, nanos));
                }
            }
        }
        return true;
    }
}
