package dev.sluice.benchmarks;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.Priority;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import org.threadly.concurrent.PriorityScheduler;
import org.threadly.concurrent.TaskPriority;
import org.threadly.concurrent.wrapper.compatibility.PrioritySchedulerServiceWrapper;

/** Three levels of priority. */
@SuppressWarnings("NullAway.Init")
public class Priorities extends Routed {

    /** The count keeps a level first in, first out. */
    private record Ranked(int level, long count, Runnable task) implements Runnable, Comparable<Ranked> {
        @Override
        public void run() {
            task.run();
        }

        @Override
        public int compareTo(Ranked other) {
            return level != other.level ? Integer.compare(level, other.level) : Long.compare(count, other.count);
        }
    }

    private final AtomicLong count = new AtomicLong();
    private PriorityScheduler threadly;

    @Override
    ExecutorService createBase() throws Exception {
        if (contender == Contender.THREADLY) {
            threadly = new PriorityScheduler(workers);
            return new PrioritySchedulerServiceWrapper(threadly);
        }
        return contender == Contender.SLUICE
                ? Sluice.builder("bench")
                        .threads(workers)
                        .queueCapacity(submitters * tasks)
                        .priorities()
                        .build()
                : super.createBase();
    }

    @Override
    List<Executor> routes(ExecutorService on) {
        return Arrays.stream(Priority.values()).map(level -> route(on, level)).toList();
    }

    private Executor route(ExecutorService on, Priority level) {
        if (on instanceof Pool own) {
            return own.priority(level);
        }
        TaskPriority theirs = TaskPriority.values()[level.ordinal()];
        return contender == Contender.THREADLY
                ? task -> threadly.execute(task, theirs)
                : task -> on.execute(new Ranked(level.ordinal(), count.getAndIncrement(), task));
    }
}
