package dev.sluice.api;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings that can change while a pool runs. {@link Pool#reconfigure} offers them, and so does {@code
 * Sluice.Builder}, whose documentation gives the defaults.
 *
 * <p>Each setter checks its own value at once, and throws {@link IllegalArgumentException}. Rules between settings are
 * checked when the settings are applied, so the order of the calls does not matter. This interface is not meant to be
 * implemented elsewhere, and may gain methods.
 *
 * @param <S> the type that the setters return, for chaining
 */
public interface PoolSettings<S extends PoolSettings<S>> {

    /** Sets both core and max threads. {@link Sizing} has the usual values. */
    S threads(int threads);

    /** How many threads stay when idle. They start on demand. */
    S coreThreads(int threads);

    /** The most threads that the pool may have. */
    S maxThreads(int threads);

    /** How long a thread above the core size stays idle before it exits. */
    S keepAlive(Duration keepAlive);

    /** Whether core threads also exit after the keep-alive. */
    S coreThreadsTimeOut(boolean timeOut);

    /** Exactly how many tasks may wait for a thread; 0 means direct hand-off. */
    S queueCapacity(int capacity);

    /** Lets tasks wait in any number, until memory runs out. */
    S unboundedQueue();

    /**
     * How many tasks may wait in all of the pool's lanes and keyed executors together. Past it, each still accepts as many
     * tasks as it may run at once. It can be changed live only in a pool that was built with one.
     */
    S totalLaneCapacity(int capacity);

    /** Whether a busy pool queues first or starts threads first. */
    S growth(Growth growth);

    /** Finds how many tasks to run at once, from 1 to {@code maxThreads}, and follows the work as it changes. */
    default S adaptive() {
        return adaptive(AdaptiveMode.ON);
    }

    /** Turns the adaptive limit on or off, or has it only observe. */
    S adaptive(AdaptiveMode mode);

    /**
     * Bounds the queue by time: a task that would wait for longer than this is rejected as {@link
     * RejectReason#OVERLOADED}. Under lasting overload, tasks wait far less than this. Null is no limit.
     */
    S maxWait(@Nullable Duration limit);

    /** What happens to a task that the pool cannot take. */
    S onReject(RejectHandler handler);

    /**
     * Limits how long each task may wait and run. The queue limit expires only futures that the pool has made, never a
     * plain {@code Runnable}, which somebody may be waiting on.
     */
    S deadlines(Deadlines limits);

    /** Has a watchdog report, with a dump, each task that runs for this long. Null turns that off. */
    S watchTasksLongerThan(@Nullable Duration threshold);

    /** Has a watchdog report when tasks have been waiting or rejected for this long. Null turns that off. */
    S watchSaturationLongerThan(@Nullable Duration threshold);

    /**
     * Applies settings by name, such as {@code max-threads=32} and {@code keep-alive=60s}. Letter case, spaces, hyphens
     * and underscores make no difference to a name. Values are read from their {@code toString()}.
     *
     * @throws IllegalArgumentException for an unknown name or a bad value, in which case none has been applied. The
     *     message starts with that name.
     */
    S settings(Map<?, ?> byName);
}
