package dev.sluice.internal.agent;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.sluice.api.TaskDecorator;
import java.lang.System.Logger.Level;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The Java agents that carry a submitter's context to its task. Each is a constant, so in a JVM that has none the
 * compiler removes every call to this class.
 */
public final class Agents {

    private static final @Nullable TtlAgent TTL = find(TtlAgent.KNOWN_CLASS, TtlAgent::connect, Level.WARNING);

    // This also fails when the user has turned off that agent's support for executors, which deserves no warning.
    private static final @Nullable OpenTelemetryAgent OPEN_TELEMETRY =
            find(OpenTelemetryAgent.KNOWN_CLASS, OpenTelemetryAgent::new, Level.DEBUG);

    private Agents() {}

    private static <A> @Nullable A find(String knownClass, Callable<@Nullable A> connect, Level ifUnsupported) {
        try {
            bootClass(knownClass);
        } catch (ClassNotFoundException notInstalled) {
            return null;
        }
        try {
            return connect.call();
        } catch (Exception | LinkageError e) {
            String message = "Sluice does not support this version of the agent that has " + knownClass
                    + ", so tasks may run in the wrong context. Use the version that its migration guide names.";
            System.getLogger("dev.sluice").log(ifUnsupported, message, e);
            return null;
        }
    }

    /** An agent must put its classes on the boot class path, for the JDK's patched ones to see them. */
    static Class<?> bootClass(String name) throws ClassNotFoundException {
        return Class.forName(name, false, null);
    }

    /** Whether an agent needs the pool to call {@link #carry}. */
    public static boolean needCarrying() {
        return TTL != null;
    }

    /** {@code task}, made to run in the calling thread's context. */
    public static Runnable carry(Runnable task) {
        try {
            return TTL == null ? task : TTL.wrap(task);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** {@code decorator}, if any, inside the calling thread's context. Null if there is nothing to do. */
    public static @Nullable TaskDecorator around(@Nullable TaskDecorator decorator) {
        if (TTL == null) {
            return decorator;
        }
        return decorator == null
                ? Agents::carry
                : task -> carry(requireNonNull(decorator.decorate(task), "the task decorator returned null"));
    }

    /** What is inside {@code task} if that is an agent's wrapper; else {@code task}. */
    public static Object unwrap(Object task) {
        try {
            Object inside = TTL == null ? task : TTL.unwrap(task);
            return OPEN_TELEMETRY == null ? inside : OPEN_TELEMETRY.unwrap(inside);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** Whether an agent puts the submitter's context on the task itself, so that {@link #forget} has work to do. */
    public static boolean needForgetting() {
        return OPEN_TELEMETRY != null;
    }

    /** Removes the submitter's context from an unwrapped task that will not run, or its next submission would run in it. */
    public static void forget(Object unrun) {
        try {
            if (OPEN_TELEMETRY != null) {
                OPEN_TELEMETRY.forgetSpan(unrun);
            }
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    private static RuntimeException unchecked(ReflectiveOperationException e) {
        Throwable thrown = e instanceof InvocationTargetException ? requireNonNull(e.getCause()) : e;
        Throwables.throwIfUnchecked(thrown);
        return new IllegalStateException("a Java agent failed", thrown);
    }
}
