package dev.sluice.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;

/** A thread factory that remembers its threads and what their uncaught-exception handlers were given. */
public final class RecordingThreads implements ThreadFactory {

    public final List<Thread> threads = new CopyOnWriteArrayList<>();
    public final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

    @Override
    public Thread newThread(Runnable worker) {
        Thread thread = new Thread(worker);
        thread.setUncaughtExceptionHandler((ignored, thrown) -> uncaught.add(thrown));
        threads.add(thread);
        return thread;
    }

    public List<Thread> alive() {
        return threads.stream().filter(Thread::isAlive).toList();
    }
}
