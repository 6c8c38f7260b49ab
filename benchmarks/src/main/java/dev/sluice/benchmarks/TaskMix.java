package dev.sluice.benchmarks;

import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * Five classes of task of each kind, handed out in turn. With one class, the compiler would inline the task into the
 * pool, which it cannot do in a service.
 */
final class TaskMix {

    static final int CLASSES = 5;

    private final Runnable[] runnables;
    private final Callable<?>[] callables;
    private final Supplier<?>[] suppliers;
    private final Function<?, ?>[] functions;

    /** Every class of task runs {@code body}. */
    TaskMix(Runnable body) {
        this(kind -> body);
    }

    /** Each lambda below is a class of its own, so they cannot be made in a loop. */
    @SuppressWarnings("UnnecessaryMethodReference")
    TaskMix(IntFunction<Runnable> bodyOfClass) {
        Runnable a = bodyOfClass.apply(0);
        Runnable b = bodyOfClass.apply(1);
        Runnable c = bodyOfClass.apply(2);
        Runnable d = bodyOfClass.apply(3);
        Runnable e = bodyOfClass.apply(4);
        runnables = new Runnable[] {a::run, b::run, c::run, d::run, e::run};
        callables = new Callable<?>[] {() -> one(a), () -> one(b), () -> one(c), () -> one(d), () -> one(e)};
        suppliers = new Supplier<?>[] {() -> one(a), () -> one(b), () -> one(c), () -> one(d), () -> one(e)};
        functions = new Function<?, ?>[] {x -> one(a), x -> one(b), x -> one(c), x -> one(d), x -> one(e)};
    }

    private static Integer one(Runnable body) {
        body.run();
        return 1;
    }

    Runnable runnable(int serial) {
        return runnables[serial % CLASSES];
    }

    @SuppressWarnings("unchecked")
    Callable<Integer> callable(int serial) {
        return (Callable<Integer>) callables[serial % CLASSES];
    }

    @SuppressWarnings("unchecked")
    Supplier<Integer> supplier(int serial) {
        return (Supplier<Integer>) suppliers[serial % CLASSES];
    }

    @SuppressWarnings("unchecked")
    Function<Integer, Integer> function(int serial) {
        return (Function<Integer, Integer>) functions[serial % CLASSES];
    }
}
