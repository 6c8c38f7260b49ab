package dev.sluice.internal.util;

import java.security.PrivilegedAction;
import org.jspecify.annotations.Nullable;

/** Makes threads that take nothing from whichever thread happened to ask for them. */
public final class Threads {

    /** Before Java 24 a new thread keeps the protection domains on its creator's stack, and so their class loaders. */
    private static final boolean INHERITS_DOMAINS = Runtime.version().feature() < 24;

    /** Java 17 has no {@code Thread.isVirtual}, so virtual threads are known by their class, which it lacks too. */
    private static final @Nullable Class<?> VIRTUAL =
            Class.forName(Thread.class.getModule(), "java.lang.VirtualThread");

    private Threads() {}

    static boolean isCurrentVirtual() {
        return Thread.currentThread().getClass() == VIRTUAL;
    }

    @SuppressWarnings({"removal", "ThreadPriorityCheck"})
    public static Thread detached(@Nullable ClassLoader loader, Runnable body, String name, boolean daemon) {
        PrivilegedAction<Thread> create = () -> new Thread(topGroup(), body, name, 0, false);
        Thread thread = INHERITS_DOMAINS ? java.security.AccessController.doPrivileged(create) : create.run();
        thread.setDaemon(daemon);
        thread.setPriority(Thread.NORM_PRIORITY);
        thread.setContextClassLoader(loader);
        return thread;
    }

    /** Any other group may be destroyed or interrupted by its owner, cap the priority, or swallow uncaught exceptions. */
    private static ThreadGroup topGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        return group;
    }

    /**
     * The context class loader for a pool that the calling thread builds. That thread's is the only clue to which
     * application the pool serves. But the JDK's own threads have none, or one above Sluice's, which sees less.
     */
    public static @Nullable ClassLoader loaderForNewPool() {
        ClassLoader builders = Thread.currentThread().getContextClassLoader();
        ClassLoader own = Threads.class.getClassLoader();
        ClassLoader above = own;
        while (above != null && above != builders) {
            above = above.getParent();
        }
        return above == builders ? own : builders;
    }
}
