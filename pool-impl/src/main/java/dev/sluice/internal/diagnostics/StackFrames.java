package dev.sluice.internal.diagnostics;

import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Tells a task's own stack frames from those of the pool, of decorators and of libraries. */
final class StackFrames {

    static final int MAX_DEPTH = 256;
    static final String LAMBDA = "$$Lambda";

    private static final String RUNNER = "dev.sluice.internal.worker.TaskRunner";
    private static final String DECORATED = "dev.sluice.internal.task.DecoratedCallable";

    private StackFrames() {}

    /** The frames down to the task's own, so that threads look alike however their tasks were submitted. */
    static List<StackTraceElement> ofTask(StackTraceElement[] frames) {
        List<StackTraceElement> stack = Arrays.stream(frames)
                .limit(MAX_DEPTH)
                .takeWhile(frame -> !frame.getClassName().equals(RUNNER))
                .filter(frame ->
                        !frame.getClassName().contains(LAMBDA)) // A generated frame that only calls the lambda.
                .toList();
        int end = stack.size();
        while (end > 0 && isWrapper(stack.get(end - 1).getClassName())) {
            end--;
        }
        return end == 0 ? stack : stack.subList(0, end);
    }

    /** Names a task by the outermost frame of the user's, not counting a decorator's. Empty if only that is running. */
    static Optional<String> nameOfTask(StackTraceElement[] frames) {
        int end = 0;
        while (end < frames.length
                && !frames[end].getClassName().equals(RUNNER)
                && !frames[end].getClassName().equals(DECORATED)) {
            end++;
        }
        if (end < frames.length && callsDecorator(frames[end])) {
            return Optional.empty();
        }
        return Lists.reverse(Arrays.asList(frames).subList(0, end)).stream()
                .filter(frame -> !isLibrary(frame.getClassName())
                        && !frame.getClassName().contains(LAMBDA))
                .findFirst()
                .map(frame ->
                        (frame.getMethodName().startsWith("lambda$") ? "a lambda in " : "") + frame.getClassName());
    }

    private static boolean callsDecorator(StackTraceElement frame) {
        return frame.getClassName().equals(DECORATED) && frame.getMethodName().equals("call");
    }

    /** Whether the class is one of those that other code puts around a task, or that add frames below it. */
    static boolean isLibrary(String className) {
        return isWrapper(className) || isIn(className, "java.", "jdk.", "sun.", "com.google.common.");
    }

    private static boolean isWrapper(String name) {
        return isIn(name, "dev.sluice.internal.", "dev.sluice.api.", "com.alibaba.ttl.", "io.opentelemetry.javaagent.");
    }

    private static boolean isIn(String className, String... packages) {
        return Arrays.stream(packages).anyMatch(className::startsWith);
    }
}
