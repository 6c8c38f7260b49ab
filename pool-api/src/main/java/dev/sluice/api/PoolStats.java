package dev.sluice.api;

import java.time.Duration;
import java.util.Map;

/**
 * A pool's counts at one time. They are exact when the pool is at rest. Under load each is read at a slightly
 * different moment, so a task that is changing state may be missed or seen twice.
 *
 * <p>A lane has no threads of its own: {@link #threads} is how many it is using, and the other thread counts are 0.
 *
 * <p>It is immutable, and equal to another with the same counts. This interface is not meant to be implemented
 * elsewhere, and may gain methods.
 */
public interface PoolStats {

    /** Where the pool is in its life. */
    PoolState state();

    /** Threads in the pool, busy or idle. */
    int threads();

    /** The most threads that the pool has had at once. */
    int largestThreads();

    /** The most tasks that may run at once: the adaptive limit if that is on, and otherwise {@code maxThreads}. */
    int limit();

    /** Under {@link AdaptiveMode#OBSERVE}, the limit that would be tried first. Otherwise the same as {@link #limit}. */
    int suggestedLimit();

    /** For people: how the adaptive or suggested limit last moved, and why. It is empty if that is off. */
    String limitReason();

    /** Tasks that are on a worker, or wait for the stage that they have returned. */
    int active();

    /** Tasks that wait for a worker. */
    int queued();

    /** The queued tasks that wait in a lane, under a key or as a due timer, and so take none of the pool's capacity. */
    int queuedInLanes();

    /** Timers that are not yet due. */
    int scheduled();

    /** Threads that wait for room. */
    int blockedSubmitters();

    /** Threads that have joined the pool. */
    long threadsStarted();

    /** Threads that have left the pool. */
    long threadsRetired();

    /** Tasks that a reject handler has run, or is running, on the submitting thread. */
    long ranInCaller();

    /**
     * The time that workers have spent in tasks, running ones included, while a listener was {@linkplain
     * PoolListener#timesTasks timing} them.
     */
    Duration busyTime();

    /** How long the oldest queued task has waited; zero if there is none, or it was not timed. */
    Duration oldestWait();

    /** How many tasks have had each ending. */
    Map<Ending, Long> endings();

    /** How often the pool could not take a task, whatever the reject handler then did. */
    Map<RejectReason, Long> rejections();

    /** How often the pool could not take a task for this reason. */
    default long rejections(RejectReason reason) {
        return rejections().getOrDefault(reason, 0L);
    }

    /** Every task that the pool has been given: those that have ended, and those active, queued or scheduled. */
    default long submitted() {
        return endings().values().stream().mapToLong(Long::longValue).sum() + active() + queued() + scheduled();
    }

    /** How many tasks have had this ending. */
    default long ended(Ending ending) {
        return endings().getOrDefault(ending, 0L);
    }

    /** See {@link Ending#COMPLETED}. */
    default long completed() {
        return ended(Ending.COMPLETED);
    }

    /** See {@link Ending#FAILED}. */
    default long failed() {
        return ended(Ending.FAILED);
    }

    /** See {@link Ending#CANCELLED}. */
    default long cancelled() {
        return ended(Ending.CANCELLED);
    }

    /** See {@link Ending#EXPIRED}. */
    default long expired() {
        return ended(Ending.EXPIRED);
    }

    /** See {@link Ending#REJECTED}. */
    default long rejected() {
        return ended(Ending.REJECTED);
    }

    /** See {@link Ending#DISCARDED}. */
    default long discarded() {
        return ended(Ending.DISCARDED);
    }

    /** See {@link Ending#FORWARDED}. */
    default long forwarded() {
        return ended(Ending.FORWARDED);
    }

    /** See {@link Ending#HANDED_BACK}. */
    default long handedBack() {
        return ended(Ending.HANDED_BACK);
    }

    /** What has happened since {@code earlier}. Running totals are subtracted; everything else is kept as it is here. */
    PoolStats minus(PoolStats earlier);
}
