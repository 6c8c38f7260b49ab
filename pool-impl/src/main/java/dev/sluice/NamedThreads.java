package dev.sluice;

import dev.sluice.internal.util.Threads;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The default factory. Its threads inherit nothing from their starter, and only a class loader from the builder. */
final class NamedThreads implements ThreadFactory {

    private final @Nullable ClassLoader loader = Threads.loaderForNewPool();
    private final AtomicLong count = new AtomicLong();
    private final String poolName;
    private final boolean daemon;

    NamedThreads(String poolName, boolean daemon) {
        this.daemon = daemon;
        this.poolName = poolName;
    }

    @Override
    public Thread newThread(Runnable worker) {
        return Threads.detached(loader, worker, poolName + "-" + count.incrementAndGet(), daemon);
    }
}
