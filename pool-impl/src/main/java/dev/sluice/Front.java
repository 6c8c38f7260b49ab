package dev.sluice;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Completions;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.Lane;
import dev.sluice.api.TaskGroup;
import dev.sluice.internal.layer.Group;
import dev.sluice.internal.layer.Inbox;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.wait.Headroom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The methods of a {@link Lane} that {@code ExecutorService} lacks, written once for pools and for lanes. */
interface Front extends Lane {

    Intake intake();

    /** Takes out each queued task that matches, and counts the ending that {@code ender} then gives it. */
    void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender);

    @Override
    default long cancelQueued(Predicate<Object> filter) {
        Headroom.check();
        AtomicLong cancelled = new AtomicLong();
        removeIf(Endings.cancellable(filter), task -> {
            Endings.abandon(task);
            cancelled.incrementAndGet();
            return Ending.CANCELLED;
        });
        return cancelled.get();
    }

    @Override
    default boolean tryExecute(Runnable task) {
        return intake().tryExecute(task);
    }

    @Override
    default <T extends @Nullable Object> CompletableFuture<T> supplyAsync(Supplier<T> task) {
        return intake().promise(Work.of(task), Deadlines.none());
    }

    @Override
    default CompletableFuture<@Nullable Void> runAsync(Runnable task) {
        return intake().<@Nullable Void>promise(Work.<@Nullable Void>of(task, null), Deadlines.none());
    }

    @Override
    default <T extends @Nullable Object> ListenableFuture<T> submitWithin(Deadlines deadlines, Callable<T> task) {
        return intake().submit(task, Rules.checkDeadlines(deadlines));
    }

    @Override
    default <T extends @Nullable Object> CompletableFuture<T> supplyWithin(Deadlines deadlines, Supplier<T> task) {
        return intake().promise(Work.of(task), Rules.checkDeadlines(deadlines));
    }

    @Override
    default TaskGroup group(int inFlight) {
        return new Group(intake(), inFlight);
    }

    @Override
    default Completions completions(int capacity, Runnable wakeUp) {
        return new Inbox(intake(), capacity, wakeUp);
    }
}
