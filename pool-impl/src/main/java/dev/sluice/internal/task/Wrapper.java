package dev.sluice.internal.task;

/** Something that Sluice put around a user's task. */
public interface Wrapper {

    /** What is inside; or this wrapper itself, once it has let go of that. */
    Object wrapped();

    /** The task as the user submitted it, without the wrappers of Sluice and of {@link Agents}. */
    static Object unwrap(Object task) {
        Object inside = task instanceof Wrapper wrapper ? wrapper.wrapped() : Agents.unwrap(task);
        return inside == task ? task : unwrap(inside);
    }
}
