package dev.sluice;

import dev.sluice.internal.util.Threads;
import java.util.concurrent.ThreadFactory;

/** Makes virtual threads from a jar that is compiled for Java 17. */
final class VirtualThreads {

    private VirtualThreads() {}

    /** Like {@link NamedThreads}, its threads inherit nothing from whichever submitter happened to start them. */
    static ThreadFactory factory(String poolName) {
        ClassLoader loader = Threads.loaderForNewPool();
        try {
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            type.getMethod("name", String.class, long.class).invoke(builder, poolName + "-", 1L);
            type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
            ThreadFactory virtual = (ThreadFactory) type.getMethod("factory").invoke(builder);
            return worker -> {
                Thread thread = virtual.newThread(worker);
                thread.setContextClassLoader(loader);
                return thread;
            };
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM has no Thread.ofVirtual()", e);
        }
    }
}
