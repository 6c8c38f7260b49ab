package dev.sluice.internal.diagnostics;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Streams;
import dev.sluice.api.Labelled;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.worker.RunningTask;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a task is called in a dump or a report. It never uses {@code toString}, which may print secrets. */
final class TaskNames {

    private TaskNames() {}

    /** The name of each task. They must be {@linkplain Wrapper#unwrap unwrapped}. */
    static List<String> ofAll(List<Object> tasks) {
        @Nullable
        String[] read = LabelReader.read(tasks.stream()
                .filter(TaskNames::hasUsersLabel)
                .map(Labelled.class::cast)
                .toList());
        List<String> names = new ArrayList<>(tasks.size());
        int next = 0;
        for (Object task : tasks) {
            if (task instanceof Labelled labelled) {
                String label = hasUsersLabel(task) ? read[next++] : labelled.label();
                names.add(label == null ? task.getClass().getName() + " (its label() did not answer)" : plain(label));
            } else {
                names.add(byClass(task));
            }
        }
        return names;
    }

    /** The labels of {@code Labelled}'s own wrappers are fields. */
    private static boolean hasUsersLabel(Object task) {
        return task instanceof Labelled && task.getClass().getNestHost() != Labelled.class;
    }

    private static String byClass(Object task) {
        if (task instanceof Wrapper) { // It has let go of the task.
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

    static String ofTask(Object task) {
        return ofAll(List.of(Wrapper.unwrap(task))).get(0);
    }

    /** Notes what is running now, and runs no users' code. The names can be had later, all in one reading. */
    static Supplier<List<String>> later(List<RunningTask> running) {
        List<Object> tasks = new ArrayList<>();
        List<StackTraceElement[]> stacks = new ArrayList<>();
        for (RunningTask one : running) {
            Object task = Wrapper.unwrap(one.task());
            tasks.add(task);
            stacks.add(isOpaque(task) ? one.thread().getStackTrace() : new StackTraceElement[0]);
        }
        return () -> {
            List<String> names = ofAll(tasks);
            return IntStream.range(0, names.size())
                    .mapToObj(i -> seenThrough(tasks.get(i), names.get(i), () -> stacks.get(i)))
                    .toList();
        };
    }

    /** A wrapper that will not say what is in it goes by its thread's stack; any other task keeps its name. */
    static String seenThrough(Object task, String name, Supplier<StackTraceElement[]> stack) {
        if (!isOpaque(task)) {
            return name;
        }
        return StackFrames.entryOfTask(stack.get())
                .map(frame ->
                        (frame.getMethodName().startsWith("lambda$") ? "a lambda in " : "") + frame.getClassName())
                .orElse(name);
    }

    /** The task and its thread. */
    static String withThread(RunningTask running) {
        return withThreads(List.of(running)).get(0);
    }

    static List<String> withThreads(List<RunningTask> running) {
        return Streams.zip(
                        later(running).get().stream(),
                        running.stream(),
                        (name, one) -> name + " on \"" + plain(one.thread().getName()) + "\"")
                .toList();
    }

    private static String plain(String text) {
        return CharMatcher.javaIsoControl().replaceFrom(text, '?');
    }

    private static boolean isOpaque(Object task) {
        return task instanceof Wrapper
                || (!(task instanceof Labelled)
                        && StackFrames.isLibrary(task.getClass().getName()));
    }

    static ImmutableMap<String, Integer> commonestFirst(Multiset<String> labels) {
        return Multisets.copyHighestCountFirst(labels).entrySet().stream()
                .collect(ImmutableMap.toImmutableMap(Multiset.Entry::getElement, Multiset.Entry::getCount));
    }
}
