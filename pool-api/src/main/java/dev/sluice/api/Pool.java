package dev.sluice.api;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A thread pool in which every task has exactly one {@link Ending} and every future ends.
 *
 * <p>Get one from {@code Sluice.builder(name)}. Each is also a {@link java.util.concurrent.ThreadPoolExecutor}, for
 * libraries that test for that type. This interface is not meant to be implemented elsewhere, and may gain methods.
 */
public interface Pool extends Lane {

    /**
     * Changes any number of settings in one step. No running task is interrupted and no queued task is discarded.
     *
     * <pre>{@code pool.reconfigure(settings -> settings.threads(40).queueCapacity(500));}</pre>
     *
     * @param change given the current settings to edit; called again if another change gets in first
     * @throws IllegalArgumentException if the result is not valid, in which case nothing has changed
     */
    @Override
    void reconfigure(Consumer<PoolConfig.Builder> change);

    /**
     * Opens a lane: an executor on this pool's threads, with limits, a reject handler and counts of its own. Busy lanes
     * get the threads in rotation, so a flooded one starves no other.
     *
     * <pre>{@code Lane reports = pool.lane("reports", lane -> lane.threads(2).queueCapacity(100));}</pre>
     *
     * @throws IllegalArgumentException if an open lane has this name
     * @throws IllegalStateException if the pool is not on a {@code SluiceQueue}
     */
    Lane lane(String name, Consumer<LaneSettings> settings);

    /** Like {@link #lane}, for tasks that must run in order by key. */
    <K> KeyedExecutor<K> keyed(String name, Consumer<KeyedSettings> settings);

    /** The lanes that are open or still have tasks, oldest first. Those of priority are among them. */
    List<Lane> lanes();

    /** Like {@link #lanes}, for keyed executors. */
    List<KeyedExecutor<?>> keyedExecutors();

    /**
     * The lane of one level of priority. Each is first in, first out, and has the pool's capacity and reject handler.
     *
     * <p>{@code NORMAL} is the lane to which the pool's own methods submit. It ends only with the pool, and closing it
     * does nothing.
     *
     * @throws IllegalStateException if the pool was not built with {@code priorities()}
     */
    Lane priority(Priority level);

    /**
     * Starts no more tasks, in any lane, until {@link #resume()} or a shutdown. Running tasks go on, and new ones are
     * queued for as long as there is room. After that, a reject handler may still run a task on its submitter.
     */
    void pause();

    /** Undoes {@link #pause()}. */
    void resume();

    /** Whether the pool is paused. */
    boolean isPaused();

    /** What the pool is doing now: its settings and counts, what is queued, and where its busy threads are. */
    PoolDump dump();

    /** Like {@link #stop(Duration, Duration)}, with one second for interrupted tasks to exit. */
    default StopReport stop(Duration grace) {
        return stop(grace, Duration.ofSeconds(1));
    }

    /**
     * Stops in stages, and returns within about the two waits. It shuts down and lets the queue drain for {@code
     * grace}. Then it cancels what is still queued and interrupts what is running. After {@code afterInterrupt} it
     * cancels the futures of tasks that have not exited. An interrupt cuts the waits short, and the flag is kept.
     *
     * @throws IllegalStateException if called from one of this pool's tasks
     */
    StopReport stop(Duration grace, Duration afterInterrupt);

    /** Starts one idle core thread, and returns false if all of them are started already. */
    boolean prestartCoreThread();

    /** Starts every core thread that is missing, and returns how many that was. */
    int prestartAllCoreThreads();

    /**
     * Waits until no task is queued or running, in any lane, without shutting down. That includes tasks that other tasks
     * submit, but not timers that are not yet due, or the tasks of a halted key.
     *
     * @return false if the time ran out first
     * @throws IllegalStateException if called from one of this pool's tasks, which would wait for itself
     */
    boolean awaitIdle(long timeout, TimeUnit unit) throws InterruptedException;

    /** See {@link #awaitIdle(long, TimeUnit)}. */
    default boolean awaitIdle(Duration timeout) throws InterruptedException {
        return awaitIdle(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    }
}
