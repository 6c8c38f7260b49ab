package dev.sluice.internal.task;

import dev.sluice.internal.agent.Agents;

/** Something that Sluice put around a user's task. */
public interface Wrapper {

    /** What is inside; or this wrapper itself, if it is a future that has ended and released its task. */
    Object wrapped();

    /** The task as the user submitted it, without the wrappers of Sluice and of {@link Agents}. */
    static Object unwrap(Object task) {
        return unwrap(task, Wrapper.class);
    }

    /** Removes the wrappers of the given kind, and those of {@link Agents}, until it meets anything else. */
    static Object unwrap(Object task, Class<? extends Wrapper> kind) {
        Object inside = kind.isInstance(task) ? ((Wrapper) task).wrapped() : Agents.unwrap(task);
        return inside == task ? task : unwrap(inside, kind);
    }
}
