package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.api.Monitored;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What a pool needs from something that holds accepted tasks outside the pool's own queue. */
public interface Layer extends Monitored {

    Desk desk();

    /** The queued tasks, weakly consistent. */
    Stream<Runnable> waitingTasks();

    /** When each of the tasks that may be the oldest arrived. */
    LongStream oldestArrivals();

    /** Tasks accepted and not finished.  */
    long unfinished();

    /** Of those, how many wait for a thread or for another task. */
    long queued();

    /** Of those, how many wait for their time. */
    long scheduled();

    /** Whether some task will run with no more than a thread to do it. */
    boolean isBusy();

    /** Takes out each queued task that matches, and counts the ending that {@code ender} then gives it. */
    void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender);

    /** Like {@link #removeIf}, for every task that has not started. */
    void removeAll(Function<Runnable, Ending> ender);

    /** Called after the pool's settings or state have changed. */
    void poolChanged();

    /** Finishes a change of its own state that an error may have cut short. */
    void recover();
}
