package dev.sluice.stress.soak;

import dev.sluice.stress.QueueKind;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A task that keeps its own record. */
class Job implements Runnable {
    enum Act {
        RETURN,
        THROW,
        INTERRUPT_SELF,
        NAP,
        SPAWN,
        // These three are for a decorator or a hook to act on. In a pool with neither, the job just returns.
        BREAK_DECORATOR,
        BREAK_WRAPPER,
        BE_SKIPPED
    }

    /** Checks the rules of a child executor as a job starts and ends. It is not told of one that was handed back. */
    interface JobObserver {
        void starts();

        default void ends() {}
    }

    /** The job as a task with a result, which a filter can recognise. */
    record Call(Job job) implements Callable<Job>, Supplier<Job> {
        @Override
        public Job call() {
            job.run();
            return job;
        }

        @Override
        public Job get() {
            return call();
        }
    }

    private final Fixture fixture;
    private final RecordTable table;
    private final int index;
    private final Act act;
    private @Nullable JobObserver observer;

    private Job(Fixture fixture, RecordTable table, int index, Act act) {
        this.fixture = fixture;
        this.table = table;
        this.index = index;
        this.act = act;
    }

    /** Returns null if the table is full. */
    static @Nullable Job issue(Fixture fixture, RecordTable table, Act act) {
        int index = table.issue(1);
        return index < table.capacity() ? at(fixture, table, index, act) : null;
    }

    /** The job of an entry that has been issued. */
    static Job at(Fixture fixture, RecordTable table, int index, Act act) {
        return fixture.plan().queue() == QueueKind.DELAY
                ? new DelayedJob(fixture, table, index, act)
                : new Job(fixture, table, index, act);
    }

    @Override
    public final void run() {
        Fact ending = noteEnding();
        if (observer == null || ending == Fact.HANDED_BACK) {
            perform(ending);
            return;
        }
        fixture.checkOrFail(observer::starts);
        try {
            perform(ending);
        } finally {
            observer.ends();
        }
    }

    private void perform(Fact ending) {
        checkInterrupt();
        switch (act) {
            case THROW -> {
                note(Fact.THREW);
                throw new Planned();
            }
            case INTERRUPT_SELF -> Thread.currentThread().interrupt();
            case NAP -> {
                LockSupport.parkNanos(20_000);
                checkInterrupt();
            }
            case SPAWN -> {
                // Never through the reject handler: a worker that blocks on its own pool may deadlock it.
                Job child = ending == Fact.RAN ? issue(fixture, table, Act.RETURN) : null;
                if (child != null && !fixture.pool().tryExecute(child)) {
                    child.note(Fact.REJECTED);
                }
            }
            default -> {}
        }
    }

    final Call asCall() {
        return new Call(this);
    }

    /** Call this before the job is submitted. */
    final void watchedBy(JobObserver watching) {
        observer = watching;
    }

    /** Notes that a decorator or a hook has stopped this job just as it was to run. */
    final void veto() {
        noteEnding();
        note(Fact.THREW);
    }

    final Act act() {
        return act;
    }

    final void note(Fact fact) {
        table.note(index, fact);
    }

    final boolean has(Fact fact) {
        return table.has(index, fact);
    }

    private Fact noteEnding() {
        Fact ending = Fact.RAN;
        if (Thread.currentThread() instanceof Caller caller) {
            ending = caller.ending();
            if (ending == Fact.RAN) {
                note(Fact.IN_CALLER);
            }
        }
        note(ending);
        return ending;
    }

    private void checkInterrupt() {
        Thread thread = Thread.currentThread();
        if (thread.isInterrupted() && !(thread instanceof Caller) && !fixture.isStopping()) {
            note(Fact.INTERRUPTED);
        }
    }

    private static final class DelayedJob extends Job implements Delayed {
        private final long due;

        DelayedJob(Fixture fixture, RecordTable table, int index, Act act) {
            super(fixture, table, index, act);
            due = System.nanoTime() + index % 8 * 50_000L;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(due - System.nanoTime(), TimeUnit.NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            return Long.signum(due - ((DelayedJob) other).due);
        }
    }
}
