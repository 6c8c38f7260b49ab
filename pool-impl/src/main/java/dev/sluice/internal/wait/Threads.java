package dev.sluice.internal.wait;

import java.security.PrivilegedAction;
import org.jspecify.annotations.Nullable;

/** Makes threads that take nothing from whichever thread happened to ask for them. */
public final class Threads {

    /** Before Java 24 a new thread keeps the protection domains on its creator's stack, and so their class loaders. */
    private static final boolean INHERITS_DOMAINS = Runtime.version().feature() < 24;

    private Threads() {}

    @SuppressWarnings({"removal", "ThreadPriorityCheck"})
    public static Thread detached(
            @Nullable ThreadGroup group, @Nullable ClassLoader loader, Runnable body, String name, boolean daemon) {
        PrivilegedAction<Thread> create = () -> new Thread(group, body, name, 0, false);
        Thread thread = INHERITS_DOMAINS ? java.security.AccessController.doPrivileged(create) : create.run();
        thread.setDaemon(daemon);
        thread.setPriority(Thread.NORM_PRIORITY);
        thread.setContextClassLoader(loader);
        return thread;
    }
}
