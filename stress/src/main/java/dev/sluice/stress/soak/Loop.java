package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import dev.sluice.api.Completions;
import dev.sluice.api.Lane;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** A submitter as an event loop. It drains only when woken, so a lost wake-up hangs the round. */
final class Loop {
    private final Semaphore wakeUps = new Semaphore(0);
    private final Fixture fixture;
    private final Completions completions;
    private int unhandled;

    Loop(Fixture fixture, SeededRandom random) {
        this.fixture = fixture;
        Lane lane = fixture.children().pickLasting(random);
        completions = lane.completions(1 << random.below(8), wakeUps::release);
    }

    Future<Job> post(Job job) {
        if (wakeUps.tryAcquire()) {
            unhandled -= completions.drain();
        }
        Occupancy use = new Occupancy("a posted task", 1);
        job.watchedBy(use);
        job.note(Fact.POOL_FUTURE);
        Thread self = Thread.currentThread();
        Future<Job> future = completions.post(
                job.asCall(),
                (result, failure) -> fixture.checkOrFail(() -> {
                    verify(Thread.currentThread().equals(self), "a handler ran away from its loop");
                    use.close();
                    noteOutcome(job, result, failure);
                }));
        job.note(Fact.LISTENED_TO);
        unhandled++;
        return future;
    }

    private static void noteOutcome(Job job, @Nullable Job result, @Nullable Throwable failure) {
        job.note(Fact.HEARD);
        if (failure == null) {
            verify(job.equals(result), "a handler was given the result of another task");
            job.note(Fact.GAVE_VALUE);
        } else if (failure instanceof CancellationException) {
            job.note(Fact.GAVE_CANCELLATION);
        } else {
            Submission.noteFailure(job, failure);
        }
    }

    void finish() {
        while (unhandled > 0) {
            wakeUps.acquireUninterruptibly();
            unhandled -= completions.drain();
        }
        verify(completions.pending() == 0, "%s completions are pending, but all were handled", completions.pending());
    }
}
