package dev.sluice;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;

/** A thread factory that remembers its threads and what their uncaught-exception handlers were given. */
final class RecordingThreads implements ThreadFactory {

    final List<Thread> threads = new CopyOnWriteArrayList<>();
    final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

    @Override
    public Thread newThread(Runnable worker) {
        Thread thread = new Thread(worker);
        thread.setUncaughtExceptionHandler((ignored, thrown) -> uncaught.add(thrown));
        threads.add(thread);
        return thread;
    }
}
