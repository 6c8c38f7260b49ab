package dev.sluice.internal.watch;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.sluice.api.Labelled;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.task.Wrapper;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** What a task is called in a dump or a report. */
final class Labels {

    private static final String LAMBDA = "$$Lambda";

    /** Where the wrappers come from that other code puts around a task, and the frames that they add. */
    private static final Pattern LIBRARY =
            Pattern.compile("(java|jdk|sun|com\\.google\\.common|dev\\.sluice\\.(internal|api))\\..*");

    private Labels() {}

    /** Never uses {@code toString}, which may throw, block or print secrets. */
    static String of(Object queued) {
        Object task = Wrapper.unwrap(queued);
        if (task instanceof Labelled labelled) {
            try {
                return CharMatcher.javaIsoControl().replaceFrom(labelled.label(), '?');
            } catch (RuntimeException e) {
                return task.getClass().getName() + " (its label() threw "
                        + e.getClass().getName() + ")";
            }
        }
        if (task instanceof Wrapper) { // It has let go of the task.
            return "a task whose future has ended";
        }
        String name = task.getClass().getName();
        int lambda = name.indexOf(LAMBDA);
        if (lambda >= 0) {
            return "a lambda in " + name.substring(0, lambda);
        }
        return isOpaque(task)
                ? "a task inside a " + task.getClass().getNestHost().getSimpleName()
                : name;
    }

    static String of(Running running) {
        return of(running, () -> Sighting.ofTask(running.thread().getStackTrace()));
    }

    /** A wrapper that will not say what is in it is seen through: the outermost frame of the user's is the task. */
    static String of(Running running, Supplier<List<StackTraceElement>> stack) {
        Object task = Wrapper.unwrap(running.task());
        if (!isOpaque(task)) {
            return of(task);
        }
        return Lists.reverse(stack.get()).stream()
                .filter(frame -> !LIBRARY.matcher(frame.getClassName()).matches())
                .findFirst()
                .map(frame ->
                        (frame.getMethodName().startsWith("lambda$") ? "a lambda in " : "") + frame.getClassName())
                .orElseGet(() -> of(task));
    }

    /** The task and its thread. */
    static String withThread(Running running) {
        return of(running) + " on \""
                + CharMatcher.javaIsoControl().replaceFrom(running.thread().getName(), '?') + "\"";
    }

    /** Whether a frame is only the JVM's way into a lambda. */
    static boolean isLambdaShim(StackTraceElement frame) {
        return frame.getClassName().contains(LAMBDA);
    }

    private static boolean isOpaque(Object task) {
        return task instanceof Wrapper
                || (!(task instanceof Labelled)
                        && LIBRARY.matcher(task.getClass().getName()).matches());
    }

    static ImmutableMap<String, Integer> commonestFirst(Multiset<String> labels) {
        return Multisets.copyHighestCountFirst(labels).entrySet().stream()
                .collect(ImmutableMap.toImmutableMap(Multiset.Entry::getElement, Multiset.Entry::getCount));
    }
}
