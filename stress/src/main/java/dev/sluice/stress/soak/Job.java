package dev.sluice.stress.soak;

import dev.sluice.stress.QueueKind;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A task that writes its own line in the ledger. */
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

    /** Checks the rules of a layer as a job starts and ends. It is not told of one that was handed back. */
    interface Witness {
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

    private final Stage stage;
    private final Page page;
    private final int index;
    private final Act act;
    private @Nullable Witness witness;

    private Job(Stage stage, Page page, int index, Act act) {
        this.stage = stage;
        this.page = page;
        this.index = index;
        this.act = act;
    }

    /** Returns null if the page is full. */
    static @Nullable Job issue(Stage stage, Page page, Act act) {
        int index = page.issue(1);
        return index < page.capacity() ? at(stage, page, index, act) : null;
    }

    /** The job of an entry that has been issued. */
    static Job at(Stage stage, Page page, int index, Act act) {
        return stage.plan().queue() == QueueKind.DELAY
                ? new DelayedJob(stage, page, index, act)
                : new Job(stage, page, index, act);
    }

    @Override
    public final void run() {
        Fact fate = noteFate();
        if (witness == null || fate == Fact.HANDED_BACK) {
            perform(fate);
            return;
        }
        stage.insist(witness::starts);
        try {
            perform(fate);
        } finally {
            witness.ends();
        }
    }

    private void perform(Fact fate) {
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
                Job child = fate == Fact.RAN ? issue(stage, page, Act.RETURN) : null;
                if (child != null && !stage.pool().tryExecute(child)) {
                    child.note(Fact.REFUSED);
                }
            }
            default -> {}
        }
    }

    final Call asCall() {
        return new Call(this);
    }

    /** Call this before the job is submitted. */
    final void watchedBy(Witness watching) {
        witness = watching;
    }

    /** Notes that a decorator or a hook has stopped this job just as it was to run. */
    final void veto() {
        noteFate();
        note(Fact.THREW);
    }

    final Act act() {
        return act;
    }

    final void note(Fact fact) {
        page.note(index, fact);
    }

    final boolean has(Fact fact) {
        return page.has(index, fact);
    }

    private Fact noteFate() {
        Fact fate = Fact.RAN;
        if (Thread.currentThread() instanceof Caller caller) {
            fate = caller.fate();
            if (fate == Fact.RAN) {
                note(Fact.IN_CALLER);
            }
        }
        note(fate);
        return fate;
    }

    private void checkInterrupt() {
        Thread thread = Thread.currentThread();
        if (thread.isInterrupted() && !(thread instanceof Caller) && !stage.isStopping()) {
            note(Fact.INTERRUPTED);
        }
    }

    private static final class DelayedJob extends Job implements Delayed {
        private final long due;

        DelayedJob(Stage stage, Page page, int index, Act act) {
            super(stage, page, index, act);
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
