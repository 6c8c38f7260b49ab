package dev.sluice.internal.pool;

/** Hears of the few things that diagnostics need and that users' listeners are not told. */
public interface Observer {

    Observer NONE = new Observer() {};

    /** A submit is about to throw because the pool, or one of its layers, is full. */
    default void threwForFull(Desk desk) {}

    default void reconfigured() {}

    default void ended() {}
}
