package dev.sluice.internal.diagnostics;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Streams;
import dev.sluice.api.Labelled;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.worker.RunningTask;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a task is called in a dump or a report. It never uses {@code toString}, which may print secrets. */
final class TaskNames {

    private TaskNames() {}

    /** The name of each task. They must be {@linkplain Wrapper#unwrap unwrapped}. */
    static List<String> ofAll(List<Object> tasks) {
        List<Labelled> labelled = tasks.stream()
                .filter(TaskNames::hasUsersLabel)
                .map(Labelled.class::cast)
                .toList();
        Iterator<@Nullable String> usersLabels = LabelReader.read(labelled).iterator();
        List<String> names = new ArrayList<>(tasks.size());
        for (Object task : tasks) {
            String name = hasUsersLabel(task) ? usersLabels.next() : withoutUsersCode(task);
            names.add(name == null ? task.getClass().getName() + " (its label() did not answer)" : printable(name));
        }
        return names;
    }

    /** {@code Labelled}'s own wrappers only return a field. */
    private static boolean hasUsersLabel(Object task) {
        return task instanceof Labelled && task.getClass().getNestHost() != Labelled.class;
    }

    private static String withoutUsersCode(Object task) {
        if (task instanceof Labelled labelled) {
            return labelled.label();
        }
        if (task instanceof Wrapper) { // It has released the task.
            return "a task whose future has ended";
        }
        String name = task.getClass().getName();
        int lambda = name.indexOf(StackFrames.LAMBDA);
        if (lambda >= 0) {
            return "a lambda in " + name.substring(0, lambda);
        }
        return isOpaque(task)
                ? "a task inside a " + task.getClass().getNestHost().getSimpleName()
                : name;
    }

    /** Like {@link #ofAll}, but an opaque task is named from its thread's stack if that shows the user's code. */
    static List<String> ofRunning(List<Object> tasks, List<StackTraceElement[]> stacks) {
        List<String> names = ofAll(tasks);
        for (int i = 0; i < names.size(); i++) {
            if (isOpaque(tasks.get(i))) {
                names.set(i, StackFrames.nameOfTask(stacks.get(i)).orElse(names.get(i)));
            }
        }
        return names;
    }

    /** Records what is running now, without calling users' code. The supplier reads the labels. */
    static Supplier<List<String>> later(List<RunningTask> running) {
        List<Object> tasks = new ArrayList<>();
        List<StackTraceElement[]> stacks = new ArrayList<>();
        for (RunningTask one : running) {
            Object task = Wrapper.unwrap(one.task());
            tasks.add(task);
            stacks.add(isOpaque(task) ? one.thread().getStackTrace() : new StackTraceElement[0]);
        }
        return () -> ofRunning(tasks, stacks);
    }

    /** The name of each task, and of its thread. */
    static List<String> withThreads(List<RunningTask> running) {
        return Streams.zip(
                        later(running).get().stream(),
                        running.stream(),
                        (name, one) -> name + " on \"" + printable(one.thread().getName()) + "\"")
                .toList();
    }

    private static String printable(String text) {
        return CharMatcher.javaIsoControl().replaceFrom(text, '?');
    }

    /** Whether the object only wraps the user's task, and gives no way to get at it. */
    private static boolean isOpaque(Object task) {
        return task instanceof Wrapper
                || (!(task instanceof Labelled)
                        && StackFrames.isLibrary(task.getClass().getName()));
    }
}
