package dev.sluice.internal.task;

/** Something that Sluice put around a user's task. */
public interface Wrapper {

    /** What is inside; or this wrapper itself, once it has let go of that. */
    Object wrapped();

    /** The task as the user submitted it. */
    static Object unwrap(Object task) {
        Object inside = task instanceof Wrapper wrapper ? wrapper.wrapped() : task;
        return inside == task ? task : unwrap(inside);
    }
}
