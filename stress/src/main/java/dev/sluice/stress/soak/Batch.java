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
    private final Fixture fixture;
    private final SeededRandom random;
    private final TaskGroup group;
    private final Occupancy use;

    Batch(Fixture fixture, Lane lane, SeededRandom random) {
        this.fixture = fixture;
        this.random = random;
        int bound = 1 << random.below(4);
        group = lane.group(bound);
        use = new Occupancy("a group", bound);
    }

    void play(List<Job> jobs) {
        jobs.forEach(this::register);
        boolean forksAgain = fixture.plan().handlers().stream().allMatch(Handler::suitsWorkers);
        try (group) {
            for (Job job : jobs) {
                Caller.current().announce(job);
                if (fork(job, forksAgain && random.oneIn(4) ? () -> runAndFork(job) : job::run)) {
                    accepted.add(job);
                }
            }
            Caller.current().announce(null);
            if (random.oneIn(4)) {
                cancelBesideStart();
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
            // The group was given up. Its jobs are still audited.
        }
        use.close();
    }

    private Job register(Job job) {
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
            job.note(Fact.REJECTED);
            return false;
        }
    }

    private void runAndFork(Job job) throws InterruptedException {
        job.run();
        Thread parent = Thread.currentThread();
        if (parent instanceof Caller) {
            return; // It was handed back, and its group is over.
        }
        Job child = register(fixture.looseJob(Job.Act.RETURN));
        AtomicBoolean forking = new AtomicBoolean(true);
        try {
            fork(child, () -> {
                // At the bound it is a part of its parent, and the pool never hears of it.
                if (!(Thread.currentThread().equals(parent) && forking.get())) {
                    child.run();
                }
            });
        } catch (ExecutionException | CancellationException e) {
            // The group is over. To pass that on would be a failure that the records do not have.
        } finally {
            forking.set(false);
        }
    }

    /** Hangs the round if a cancel can miss a task that is just starting. */
    private void cancelBesideStart() throws InterruptedException, ExecutionException {
        Job blocker = register(fixture.looseJob(Job.Act.RETURN));
        fork(blocker, () -> {
            blocker.run();
            while (!(Thread.currentThread() instanceof Caller) && !Thread.interrupted()) {
                LockSupport.park();
            }
        });
        if (random.oneIn(2)) {
            LockSupport.parkNanos(random.below(50_000));
        }
        group.cancel();
    }
}
