package dev.sluice.api;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pool was doing at one moment. Its {@code toString()} is the form for people. Tasks go by their {@linkplain
 * Labelled label}, else by their class.
 *
 * <p>It is immutable, and equal to another with the same contents. This interface is not meant to be implemented
 * elsewhere, and may gain methods.
 */
public interface PoolDump {

    /** The pool's name. */
    String name();

    /** Whether the pool was paused. */
    boolean paused();

    /** The pool's settings. */
    PoolConfig config();

    /** The pool's counts. */
    PoolStats stats();

    /** The counts of its open lanes, priority lanes and keyed executors, by name. */
    Map<String, PoolStats> lanes();

    /** The first 1,000 halted keys of each keyed executor that has any, as their {@code toString()} shows them. */
    Map<String, List<String>> haltedKeys();

    /** How many of each kind of task waited, commonest first; of the first 100,000. */
    Map<String, Integer> queued();

    /** Its busy threads, the largest group first; of the first 1,000. */
    List<Busy> busy();

    /** A sentence on each deadlock that was found. */
    List<String> deadlocks();

    /** Threads that were at the same place in the code. */
    interface Busy {

        /** Their names. */
        List<String> threads();

        /** How many of each kind of task they ran, commonest first. */
        Map<String, Integer> tasks();

        /** Their state. */
        Thread.State state();

        /** Their stack, innermost first, down to the task. */
        List<StackTraceElement> stack();

        /** The lock, or the task of this pool, that they waited for; or null if that is not known. */
        @Nullable
        String waitingFor();

        /** The thread that held that lock; or null if that is not known. */
        @Nullable
        String owner();

        /** The stack of the owner. */
        List<StackTraceElement> ownerStack();

        /** About how long the oldest of these tasks had run; zero unless tasks are timed or the watchdog is on. */
        Duration longestRun();
    }
}
