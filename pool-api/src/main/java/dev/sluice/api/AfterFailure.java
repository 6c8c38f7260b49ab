package dev.sluice.api;

/** What a series of tasks does once one of them has failed. The failure is counted and reported either way. */
public enum AfterFailure {
    /** The next task runs as usual. */
    CONTINUE,
    /** A periodic task stops for good. A key stops until it is {@linkplain KeyedExecutor#resume resumed}. */
    HALT
}
