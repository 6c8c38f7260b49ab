package dev.sluice.internal.agent;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;

/**
 * The OpenTelemetry agent. It wraps a lambda, and stores the span in any other task until that runs. It has no API to
 * undo either, so this uses its internal classes. Traces are carried even without this class.
 */
final class OpenTelemetryAgent {

    static final String KNOWN_CLASS = "io.opentelemetry.javaagent.bootstrap.executors.PropagatedContext";

    private static final String WRAPPER = "io.opentelemetry.javaagent.bootstrap.executors.ContextPropagating";

    private final Field inRunnable = delegateOf(WRAPPER + "Runnable");
    private final Field inCallable = delegateOf(WRAPPER + "Callable");

    private final Class<?> store =
            Agents.bootClass("io.opentelemetry.javaagent.shaded.instrumentation.api.util.VirtualField");
    private final Method set = store.getMethod("set", Object.class, Object.class);
    private final Object spansOfRunnables = storeFor(Runnable.class);
    private final Object spansOfCallables = storeFor(Callable.class);

    OpenTelemetryAgent() throws ReflectiveOperationException {}

    private static Field delegateOf(String wrapper) throws ReflectiveOperationException {
        Field field = Agents.bootClass(wrapper).getDeclaredField("delegate");
        field.setAccessible(true);
        return field;
    }

    private Object storeFor(Class<?> taskType) throws ReflectiveOperationException {
        return store.getMethod("find", Class.class, Class.class).invoke(null, taskType, Agents.bootClass(KNOWN_CLASS));
    }

    Object unwrap(Object task) throws ReflectiveOperationException {
        if (inRunnable.getDeclaringClass().isInstance(task)) {
            return inRunnable.get(task);
        }
        return inCallable.getDeclaringClass().isInstance(task) ? inCallable.get(task) : task;
    }

    void forgetSpan(Object task) throws ReflectiveOperationException {
        if (task instanceof Runnable) {
            set.invoke(spansOfRunnables, task, null);
        }
        if (task instanceof Callable) {
            set.invoke(spansOfCallables, task, null);
        }
    }
}
