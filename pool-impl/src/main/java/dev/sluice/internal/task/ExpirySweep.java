package dev.sluice.internal.task;

import com.google.common.math.LongMath;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.time.SharedAlarm;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Spares the tasks of one queue an alarm each for their queue limit. Most start long before that limit, and need none. So
 * a submit only asks for a <em>sweep</em>, which comes a little later and sets the alarms of the tasks that are still queued.
 * Each task is visited at most once, and the limits need not be alike or in order.
 */
public final class ExpirySweep {

    /** A task that may have a queue limit. */
    public interface Expiring {
        /** Sets its alarm, if it has such a limit and is still waiting. If this throws, it can be called again. */
        void setQueueAlarm();
    }

    /** The name of the scheduler of sweeps. It is not that of deadlines, which a long sweep would delay. */
    public static final String SCHEDULER = "expiry";

    /** From a submit to its sweep. It bounds how many tasks gather for one, and how long an idle pool keeps the thread. */
    private static final long LONGEST_DELAY = TimeUnit.MILLISECONDS.toNanos(100);

    /** After this many tasks a sweep lets those of the pool's other queues run. */
    private static final int TASKS_PER_TURN = 4_096;

    private final SegmentedQueue<Runnable> queue;
    private final Supplier<AlarmScheduler> scheduler;
    private volatile @Nullable Sweep sweep;

    public ExpirySweep(SegmentedQueue<Runnable> queue, Supplier<AlarmScheduler> scheduler) {
        this.queue = queue;
        this.scheduler = scheduler;
    }

    /** Schedules a sweep within half the limit. Returns false if that fails, or the future was not put in this queue. */
    public boolean covers(IndexedElement future, long submittedAt, long limit) {
        if (!queue.hasSlotOf(future)) {
            return false;
        }
        try {
            Sweep known = sweep;
            (known != null ? known : makeSweep()).request(submittedAt, Math.min(limit / 2, LONGEST_DELAY));
            return true;
        } catch (RuntimeException | Error noThread) {
            return false; // The caller sets an alarm of its own, and reports it if that fails too.
        }
    }

    private synchronized Sweep makeSweep() {
        Sweep made = sweep;
        if (made == null) {
            made = new Sweep();
            sweep = made;
        }
        return made;
    }

    private final class Sweep extends SharedAlarm {

        /** The first position that no sweep has visited. Only the scheduler's thread uses it. */
        private long unvisited;

        Sweep() {
            super(scheduler.get());
        }

        void request(long nanoTime, long delay) {
            fireBy(LongMath.saturatedAdd(alarms.at(nanoTime), delay));
        }

        @Override
        public void fire() {
            clear();
            long end = queue.tailPosition(); // Read after the clear, so a later task asks for another sweep.
            Cursor<Runnable> cursor = queue.cursorFrom(unvisited);
            for (int visited = 0; cursor.nextPosition() < end; visited++) {
                if (visited == TASKS_PER_TURN) {
                    fireBy(alarms.now());
                    return;
                }
                long position = cursor.nextPosition();
                if (cursor.next() instanceof Expiring future) {
                    future.setQueueAlarm();
                }
                unvisited = position + 1;
            }
        }
    }
}
