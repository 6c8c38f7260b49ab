package dev.sluice.internal.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Calls the user's thread factory, which may be slow, may throw, and may call the pool. */
public final class WorkerThreadFactory {

    /** How long to wait for another thread's call of the factory, which may need a lock that this thread holds. */
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(1);

    /** Holds the instance whose factory this thread is in. It is an array so that clearing it cannot fail. */
    private static final ThreadLocal<@Nullable Object[]> CALLING = ThreadLocal.withInitial(() -> new Object[1]);

    private final ReentrantLock lock = new ReentrantLock();
    private volatile ThreadFactory factory;

    /** Whether the last wait for the lock timed out, so that later ones need not wait at all. */
    private volatile boolean lockIsStuck;

    public WorkerThreadFactory(ThreadFactory factory) {
        this.factory = factory;
    }

    public ThreadFactory get() {
        return factory;
    }

    public void set(ThreadFactory replacement) {
        factory = replacement;
    }

    void checkNotInFactory() throws StartFailure {
        if (CALLING.get()[0] == this) {
            throw new StartFailure(new IllegalStateException("the thread factory submitted a task to its own pool"));
        }
    }

    /** Keeps racing submitters from making threads that only one of them can start. Nothing else depends on it. */
    boolean tryLock() {
        boolean locked = Uninterruptibles.tryLockUninterruptibly(lock, lockIsStuck ? Duration.ZERO : LOCK_TIMEOUT);
        lockIsStuck = !locked;
        return locked;
    }

    void unlock() {
        lock.unlock();
    }

    Thread newThread(Runnable worker) {
        @Nullable Object[] calling = CALLING.get();
        Object outer = calling[0];
        calling[0] = this;
        Thread thread;
        try {
            thread = factory.newThread(worker);
        } finally {
            calling[0] = outer;
        }
        if (thread == null) {
            throw new StartFailure.NullThread();
        }
        if (thread.getState() != Thread.State.NEW) {
            throw new IllegalThreadStateException("the thread factory returned a thread that was already started");
        }
        return thread;
    }
}
