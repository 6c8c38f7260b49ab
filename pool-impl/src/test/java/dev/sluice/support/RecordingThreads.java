package dev.sluice.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;

/** A thread factory that remembers its threads and what their uncaught-exception handlers were given. */
public final class RecordingThreads implements ThreadFactory {

    public final List<Thread> threads = new CopyOnWriteArrayList<>();
    public final List<Throwable> uncaught = new CopyOnWriteArrayList<>();
    public final Error noThread = new OutOfMemoryError("unable to create native thread");

    private volatile boolean outOfThreads;

    /** While this is true, new threads throw {@link #noThread} when they are started. */
    public void setOutOfThreads(boolean outOfThreads) {
        this.outOfThreads = outOfThreads;
    }

    @Override
    public Thread newThread(Runnable worker) {
        if (outOfThreads) {
            return new Thread(worker) {
                @Override
                public synchronized void start() {
                    throw noThread;
                }
            };
        }
        Thread thread = new Thread(worker);
        thread.setUncaughtExceptionHandler((ignored, thrown) -> uncaught.add(thrown));
        threads.add(thread);
        return thread;
    }

    public List<Thread> alive() {
        return threads.stream().filter(Thread::isAlive).toList();
    }

    public long alive(String name) {
        return alive().stream().filter(thread -> thread.getName().equals(name)).count();
    }
}
