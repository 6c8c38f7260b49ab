package dev.sluice.dropin;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;

/** A factory that remembers its threads and what their uncaught-exception handler was given. */
final class Threads implements ThreadFactory {

    final List<Thread> made = new CopyOnWriteArrayList<>();
    final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

    @Override
    public Thread newThread(Runnable worker) {
        Thread thread = new Thread(worker);
        thread.setUncaughtExceptionHandler((failed, thrown) -> uncaught.add(thrown));
        made.add(thread);
        return thread;
    }

    List<Thread> alive() {
        return made.stream().filter(Thread::isAlive).toList();
    }
}
