package dev.sluice.internal.pool;

import dev.sluice.api.PoolState;
import dev.sluice.internal.wait.Platform;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The end of a pool: its last hooks have run, and every thread that it had is dead. */
final class Termination {

    private final Manager manager;
    private final CountDownLatch hooksDone = new CountDownLatch(1);

    /** Threads that have retired. The JVM holds each one until it has died, and this holds it no longer. */
    private final Queue<WeakReference<Thread>> exiting = new ConcurrentLinkedQueue<>();

    private volatile @Nullable Thread ending;

    Termination(Manager manager) {
        this.manager = manager;
    }

    void expectExit(Thread thread) {
        // Threads die in about the order that they retire, so pruning from the front keeps this short.
        for (var oldest = exiting.peek(); oldest != null && !isAlive(oldest.get()); oldest = exiting.peek()) {
            exiting.remove(oldest);
        }
        exiting.add(new WeakReference<>(thread));
    }

    private List<Thread> stillAlive() {
        return exiting.stream()
                .map(WeakReference::get)
                .filter(Termination::isAlive)
                .toList();
    }

    private static boolean isAlive(@Nullable Thread thread) {
        return thread != null && thread.isAlive();
    }

    /** Ends the pool if it can. Called after anything that could allow that. */
    void attempt() {
        Control control = manager.control();
        while (true) {
            long seen = control.get();
            if (Control.isRunning(seen) || Control.hasEnded(seen)) {
                return;
            }
            if (Control.isResizing(seen) || manager.isShuttingDown()) {
                return; // Each of those is followed by another attempt.
            }
            if (!Control.isStopping(seen)
                    && !(manager.queue().isEmpty() && manager.layers().sum(Layer::unfinished) == 0)) {
                return;
            }
            if (Control.workers(seen) > 0) {
                manager.wakeWorkers(); // Some may be asleep since before the last task was taken.
                return;
            }
            if (control.tryEnd(seen)) {
                end();
                return;
            }
        }
    }

    private void end() {
        ending = Thread.currentThread();
        manager.clocks().close(this::expectExit);
        manager.observer().ended();
        try {
            manager.hooks().terminated();
        } catch (Throwable thrown) {
            Log.uncaught(manager.name(), thrown);
        } finally {
            manager.listeners().stateChanged(PoolState.TERMINATED);
            ending = null;
            hooksDone.countDown();
        }
    }

    /** Whether {@code thread} is on its way out, or is running the last hooks. */
    boolean awaits(Thread thread) {
        return thread == ending || stillAlive().contains(thread);
    }

    boolean isComplete() {
        return hooksDone.getCount() == 0 && stillAlive().stream().allMatch(Thread.currentThread()::equals);
    }

    boolean await(long nanos) throws InterruptedException {
        if (isComplete()) {
            return true;
        }
        Platform clock = Platform.system();
        long start = clock.startOfWait(nanos);

        if (!hooksDone.await(nanos, TimeUnit.NANOSECONDS)) {
            return false;
        }
        for (Thread thread : stillAlive()) {
            if (thread != Thread.currentThread()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, clock.remaining(start, nanos));
            }
        }
        return isComplete();
    }
}
