package dev.sluice.internal.agent;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * The TransmittableThreadLocal agent. It patches {@code ThreadPoolExecutor}'s own methods, which Sluice never calls, to
 * put each task in a {@code TtlRunnable}. This does the same, through that library's public API.
 */
final class TtlAgent {

    static final String KNOWN_CLASS = "com.alibaba.ttl.threadpool.agent.TtlAgent";

    /** Marks a wrapper as not the user's own. The agent removes such a wrapper before a subclass's hooks see it. */
    private static final String AUTOMATIC = "ttl.is.auto.wrapper";

    private final Class<?> wrapper = Agents.bootClass("com.alibaba.ttl.TtlRunnable");
    private final Method wrap = wrapper.getMethod("get", Runnable.class, boolean.class, boolean.class);
    private final Method inside = wrapper.getMethod("getRunnable");
    private final Method setMark = wrapper.getMethod("setTtlAttachment", String.class, Object.class);
    private final Method getMark = wrapper.getMethod("getTtlAttachment", String.class);

    private TtlAgent() throws ReflectiveOperationException {}

    /** Null if the library is on the boot class path, but is not running as an agent. */
    static @Nullable TtlAgent connect() throws ReflectiveOperationException {
        Object loaded =
                Agents.bootClass(KNOWN_CLASS).getMethod("isTtlAgentLoaded").invoke(null);
        return loaded.equals(true) ? new TtlAgent() : null;
    }

    Runnable wrap(Runnable task) throws ReflectiveOperationException {
        if (wrapper.isInstance(task)) {
            return task;
        }
        Runnable wrapped = (Runnable) wrap.invoke(null, task, false, true);
        setMark.invoke(wrapped, AUTOMATIC, true);
        return wrapped;
    }

    Object unwrap(Object task) throws ReflectiveOperationException {
        return wrapper.isInstance(task) && getMark.invoke(task, AUTOMATIC) != null ? inside.invoke(task) : task;
    }
}
