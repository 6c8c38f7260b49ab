package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Lane;
import dev.sluice.api.TaskGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** The life of one task group. */
final class Batch {
    private final List<Job> accepted = new ArrayList<>();
    private final Stage stage;
    private final Dice dice;
    private final TaskGroup group;
    private final Occupancy use;

    Batch(Stage stage, Lane lane, Dice dice) {
        this.stage = stage;
        this.dice = dice;
        int bound = 1 << dice.below(4);
        group = lane.group(bound);
        use = new Occupancy("a group", bound);
    }

    void play(List<Job> jobs) {
        jobs.forEach(this::enrol);
        boolean forksAgain = stage.plan().handlers().stream().allMatch(Handler::suitsWorkers);
        try (group) {
            for (Job job : jobs) {
                Caller.current().announce(job);
                if (fork(job, forksAgain && dice.oneIn(4) ? () -> runAndFork(job) : job::run)) {
                    accepted.add(job);
                }
            }
            Caller.current().announce(null);
            if (dice.oneIn(4)) {
                cancelBesideSleeper();
            }
            group.join();
            use.close();
            for (Job job : accepted) {
                verify(job.has(Fact.RAN) || job.has(Fact.FORWARDED), "join returned, but a task has not run");
                job.note(Fact.GAVE_VALUE);
            }
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            verify(Planned.explains(cause) || cause instanceof CancellationException, "a group failed with %s", cause);
        } catch (InterruptedException | CancellationException e) {
            // The group was given up. Its jobs still answer to the ledger.
        }
        use.close();
    }

    private Job enrol(Job job) {
        job.note(Fact.IN_BATCH);
        job.note(Fact.FORKED);
        job.note(Fact.POOL_FUTURE);
        job.watchedBy(use);
        return job;
    }

    private boolean fork(Job job, TaskGroup.Task task) throws InterruptedException, ExecutionException {
        try {
            group.fork(task);
            return true;
        } catch (RejectedExecutionException e) {
            job.note(Fact.REFUSED);
            return false;
        }
    }

    private void runAndFork(Job job) throws InterruptedException {
        job.run();
        Thread parent = Thread.currentThread();
        if (parent instanceof Caller) {
            return; // It was handed back, and its group is over.
        }
        Job child = enrol(stage.looseJob(Job.Act.RETURN));
        AtomicBoolean forking = new AtomicBoolean(true);
        try {
            fork(child, () -> {
                // At the bound it is a part of its parent, and the pool never hears of it.
                if (!(Thread.currentThread().equals(parent) && forking.get())) {
                    child.run();
                }
            });
        } catch (ExecutionException | CancellationException e) {
            // The group is over. To pass that on would be a failure that the ledger does not have.
        } finally {
            forking.set(false);
        }
    }

    /** Hangs the round if a cancel can miss a task that is just starting. */
    private void cancelBesideSleeper() throws InterruptedException, ExecutionException {
        Job sleeper = enrol(stage.looseJob(Job.Act.RETURN));
        fork(sleeper, () -> {
            sleeper.run();
            while (!(Thread.currentThread() instanceof Caller) && !Thread.interrupted()) {
                LockSupport.park();
            }
        });
        if (dice.oneIn(2)) {
            LockSupport.parkNanos(dice.below(50_000));
        }
        group.cancel();
    }
}
