package dev.sluice.stress.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** A thread factory that fails now and then, and remembers its threads. */
final class FaultyThreads implements ThreadFactory {
    private final List<Thread> workers = new ArrayList<>();
    private final SeededRandom random;
    private final Thread.UncaughtExceptionHandler onFailure;
    private List<Plan.FactoryFault> faults;

    FaultyThreads(List<Plan.FactoryFault> faults, SeededRandom random, Thread.UncaughtExceptionHandler onFailure) {
        this.faults = faults;
        this.random = random;
        this.onFailure = onFailure;
    }

    @Override
    public synchronized @Nullable Thread newThread(Runnable worker) {
        if (faults.isEmpty() || !random.oneIn(3)) {
            Thread thread = Planned.expectOn(new Thread(worker, "worker-" + workers.size()), onFailure);
            workers.add(thread);
            return thread;
        }
        return switch (random.pick(faults)) {
            case RETURN_NULL -> null;
            case THROW -> throw new Planned();
            case RETURN_STARTED -> {
                Thread started = Planned.expectOn(new Thread(worker, "started-by-factory"), onFailure);
                started.start();
                yield started;
            }
            case FAIL_TO_START ->
                new Thread(worker) {
                    @Override
                    public synchronized void start() {
                        throw new OutOfMemoryError("planned");
                    }
                };
        };
    }

    synchronized void stopFailing() {
        faults = List.of();
    }

    /** The working threads that the pool has started. It may never start one that it turns out not to need. */
    synchronized List<Thread> workers() {
        return workers.stream()
                .filter(worker -> worker.getState() != Thread.State.NEW && !isClock(worker))
                .toList();
    }

    /** The threads that keep time. */
    synchronized List<Thread> timerThreads() {
        return workers.stream().filter(FaultyThreads::isClock).toList();
    }

    private static boolean isClock(Thread thread) {
        return !thread.getName().startsWith("worker-"); // The pool renames those.
    }

    synchronized void forget() {
        workers.clear();
    }
}
