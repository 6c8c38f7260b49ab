package dev.sluice;

import java.security.PrivilegedAction;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The default factory. Its threads take nothing from whichever submitter happened to start them. */
final class NamedThreads implements ThreadFactory {

    /** Before Java 24 a new thread keeps the protection domains on its creator's stack, and so their class loaders. */
    private static final boolean INHERITS_DOMAINS = Runtime.version().feature() < 24;

    private final @Nullable ThreadGroup group = Thread.currentThread().getThreadGroup();
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final AtomicLong count = new AtomicLong();
    private final String poolName;

    NamedThreads(String poolName) {
        this.poolName = poolName;
    }

    @Override
    @SuppressWarnings({"removal", "ThreadPriorityCheck"})
    public Thread newThread(Runnable worker) {
        PrivilegedAction<Thread> create =
                () -> new Thread(group, worker, poolName + "-" + count.incrementAndGet(), 0, false);
        Thread thread = INHERITS_DOMAINS ? java.security.AccessController.doPrivileged(create) : create.run();
        thread.setDaemon(false);
        thread.setPriority(Thread.NORM_PRIORITY);
        thread.setContextClassLoader(loader);
        return thread;
    }
}
