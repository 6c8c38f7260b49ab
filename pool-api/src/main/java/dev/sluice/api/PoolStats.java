package dev.sluice.api;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.Map;

/**
 * A pool's counts at one time. They are exact when the pool is at rest. Under load each is read at a slightly
 * different moment, so a task on the move may be missed or seen twice.
 *
 * <p>A lane has no threads of its own: {@code threads} is how many it is using, and the other thread counts are 0.
 *
 * <p>Only pools make these: the constructor may gain components.
 *
 * @param state where the pool is in its life
 * @param threads threads in the pool, busy or idle
 * @param largestThreads the most threads that it has had at once
 * @param active tasks that are on a worker
 * @param queued tasks that wait for a worker
 * @param queuedInLanes those of them that wait in a lane, a level or a key, or as a due timer, and so take none of the
 *     pool's own capacity
 * @param scheduled timers that are not yet due
 * @param blockedSubmitters threads that wait for room
 * @param threadsStarted threads that have joined the pool
 * @param threadsRetired threads that have left it
 * @param ranInCaller tasks that a reject handler has run, or is running, on the submitting thread
 * @param busyTime the time that workers have spent in tasks, running ones included, while a listener was {@linkplain
 *     PoolListener#timesTasks timing} them
 * @param oldestWait how long the oldest queued task has waited; zero if there is none, or it was not timed
 * @param endings how many tasks have had each ending
 * @param rejections how often the pool could not take a task, whatever the reject handler then did
 */
public record PoolStats(
        PoolState state,
        int threads,
        int largestThreads,
        int active,
        int queued,
        int queuedInLanes,
        int scheduled,
        int blockedSubmitters,
        long threadsStarted,
        long threadsRetired,
        long ranInCaller,
        Duration busyTime,
        Duration oldestWait,
        Map<Ending, Long> endings,
        Map<RejectReason, Long> rejections) {

    /** Copies the maps. */
    public PoolStats {
        endings = Maps.immutableEnumMap(endings);
        rejections = Maps.immutableEnumMap(rejections);
    }

    /** Every task that the pool has been given: those that have ended, and those active, queued or scheduled. */
    public long submitted() {
        return endings.values().stream().mapToLong(Long::longValue).sum() + active + queued + scheduled;
    }

    /** How many tasks have had this ending. */
    public long ended(Ending ending) {
        return endings.getOrDefault(ending, 0L);
    }

    /** How often the pool could not take a task for this reason. */
    public long rejections(RejectReason reason) {
        return rejections.getOrDefault(reason, 0L);
    }

    /** See {@link Ending#COMPLETED}. */
    public long completed() {
        return ended(Ending.COMPLETED);
    }

    /** See {@link Ending#FAILED}. */
    public long failed() {
        return ended(Ending.FAILED);
    }

    /** See {@link Ending#CANCELLED}. */
    public long cancelled() {
        return ended(Ending.CANCELLED);
    }

    /** See {@link Ending#EXPIRED}. */
    public long expired() {
        return ended(Ending.EXPIRED);
    }

    /** See {@link Ending#REJECTED}. */
    public long rejected() {
        return ended(Ending.REJECTED);
    }

    /** See {@link Ending#DISCARDED}. */
    public long discarded() {
        return ended(Ending.DISCARDED);
    }

    /** See {@link Ending#FORWARDED}. */
    public long forwarded() {
        return ended(Ending.FORWARDED);
    }

    /** See {@link Ending#HANDED_BACK}. */
    public long handedBack() {
        return ended(Ending.HANDED_BACK);
    }

    /** What has happened since {@code earlier}. Running totals are subtracted; levels and the state are kept. */
    public PoolStats minus(PoolStats earlier) {
        return new PoolStats(
                state,
                threads,
                largestThreads,
                active,
                queued,
                queuedInLanes,
                scheduled,
                blockedSubmitters,
                threadsStarted - earlier.threadsStarted,
                threadsRetired - earlier.threadsRetired,
                ranInCaller - earlier.ranInCaller,
                busyTime.minus(earlier.busyTime),
                oldestWait,
                Maps.toMap(endings.keySet(), ending -> ended(ending) - earlier.ended(ending)),
                Maps.toMap(rejections.keySet(), reason -> rejections(reason) - earlier.rejections(reason)));
    }
}
