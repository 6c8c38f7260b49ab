package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import com.google.common.util.concurrent.Futures;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.ScheduledPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;

/** A periodic task. The pool counts each run, so each is a job; the series has one too, for how it ends. */
final class PeriodicJob implements Runnable {
    private final Occupancy use = new Occupancy("a periodic task", 1);
    private final long start = System.nanoTime();
    private final Fixture fixture;
    private final Job whole;
    private final Job.Act act;
    private final Duration delay;
    private final Duration period;
    private final AfterFailure afterFailure;
    private Future<?> future = Futures.immediateCancelledFuture();

    // Plain, since each run must see all that the one before it did.
    private int runs;
    private boolean threw;

    PeriodicJob(Fixture fixture, Job whole, SeededRandom random) {
        this.fixture = fixture;
        this.whole = whole;
        act = random.pick(List.of(Job.Act.RETURN, Job.Act.NAP, Job.Act.THROW, Job.Act.INTERRUPT_SELF));
        delay = Duration.ofNanos(random.below(3) * 100_000L);
        period = Duration.ofNanos(50_000 + random.below(500_000));
        afterFailure = random.pick(List.of(AfterFailure.values()));
    }

    void schedule(boolean fixedRate) {
        ScheduledPool pool = (ScheduledPool) fixture.pool();
        whole.note(Fact.IN_BATCH);
        whole.note(Fact.PERIODIC);
        future = fixedRate
                ? pool.scheduleAtFixedRate(this, delay, period, afterFailure)
                : pool.scheduleWithFixedDelay(this, delay, period, afterFailure);
    }

    @Override
    public void run() {
        if (Thread.currentThread() instanceof Caller caller) {
            whole.note(caller.ending());
            return;
        }
        fixture.checkOrFail(this::checkRun);
        Job job = fixture.looseJob(++runs % 2 == 0 ? act : Job.Act.RETURN);
        job.note(Fact.IN_BATCH);
        job.watchedBy(use);
        threw = job.act() == Job.Act.THROW;
        job.run();
    }

    private void checkRun() {
        verify(!threw || afterFailure == AfterFailure.CONTINUE, "a periodic task ran after it had halted");
        verify(
                System.nanoTime() - start
                        >= delay.plus(period.multipliedBy(runs)).toNanos(),
                "a periodic task ran early");
    }

    void cancel(boolean interrupt) {
        future.cancel(interrupt);
    }

    void checkEnded() {
        verify(future.isDone(), "the future of a periodic task never ended: %s", future);
    }
}
