package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolStats;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Causes the interference that a plan calls for. */
final class Chaos {
    private final AtomicReferenceArray<@Nullable Submission> recent = new AtomicReferenceArray<>(8);
    private final AtomicInteger offered = new AtomicInteger();
    private final PoolListener timer = new Events(true);
    private final Fixture fixture;
    private final List<Plan.Interference> interferences;
    private boolean timing;

    Chaos(Fixture fixture) {
        this.fixture = fixture;
        interferences = fixture.plan().interferences();
    }

    /** Lets any thread cancel, remove or wait for this task. */
    void offer(Submission submission) {
        recent.set(offered.getAndIncrement() % recent.length(), submission);
    }

    /** Called by a submitter: it interferes with a recent task, its own or another's. */
    void interfere(SeededRandom random) {
        if (!interferences.isEmpty()) {
            interfere(random.pick(interferences), random, random.oneIn(2) ? Long.MAX_VALUE : random.below(100_000));
        }
    }

    /** Called by the round's own thread, which alone changes the settings, and never waits for long. */
    void disturb(SeededRandom random, List<? extends Thread> submitters) {
        fixture.children().resumeKeys();
        if (interferences.isEmpty()) {
            return;
        }
        Plan.Interference interference = random.pick(interferences);
        switch (interference) {
            case RESIZE -> fixture.resize(random);
            case USE_JDK_SETTERS -> fixture.useJdkSetter(random);
            case CHANGE_HANDLER -> fixture.changeHandler(random);
            case INTERRUPT_SUBMITTER -> random.pick(submitters).interrupt();
            case TOGGLE_TIMING -> toggleTiming(random);
            case PRESTART -> prestart();
            case PAUSE -> pause(random);
            case END_CHILD ->
                fixture.takeBack(random.oneIn(8) ? fixture.children().endOne(random) : List.of());
            case ADAPT -> fixture.adapt(random);
            case CALL_LIMITER -> {} // That may wait.
            case DUMP -> checkDump();
            default -> interfere(interference, random, random.below(100_000));
        }
    }

    private void interfere(Plan.Interference interference, SeededRandom random, long patience) {
        Submission submission = recent.get(random.below(recent.length()));
        if (submission == null) {
            return;
        }
        switch (interference) {
            case CANCEL -> submission.cancel(false);
            case CANCEL_AND_INTERRUPT -> submission.cancel(true);
            case REMOVE -> submission.removeFrom(fixture.executor());
            case PURGE -> fixture.executor().purge();
            case AWAIT_FUTURE -> submission.await(patience);
            case AWAIT_IDLE -> awaitIdle(submission, Math.min(patience, 200_000));
            case CALL_LIMITER -> fixture.limiterCalls().call(random);
            case READ_STATS -> checkStats();
            case CANCEL_QUEUED -> cancelQueued(random);
            default -> {}
        }
    }

    /** A job that is submitted during a pause cannot start until it is over. Now and then the pause is left on. */
    private void pause(SeededRandom random) {
        fixture.pool().pause();
        Job job = fixture.looseJob(Job.Act.RETURN);
        if (!fixture.children().pickLasting(random).tryExecute(job)) {
            job.note(Fact.REJECTED);
        }
        LockSupport.parkNanos(random.below(200_000));
        verify(!job.has(Fact.RAN), "a task started in a paused pool");
        if (!random.oneIn(4)) {
            fixture.pool().resume();
        }
    }

    private void cancelQueued(SeededRandom random) {
        AtomicInteger chosen = new AtomicInteger();
        long cancelled = fixture.children().pick(random).cancelQueued(task -> {
            Job job = task instanceof Job.Call call ? call.job() : task instanceof Job plain ? plain : null;
            if (job == null || random.oneIn(2)) {
                return false;
            }
            job.note(Fact.SWEPT);
            chosen.incrementAndGet();
            return true;
        });
        verify(cancelled <= chosen.get(), "cancelQueued took %s tasks, but its filter chose %s", cancelled, chosen);
    }

    /** A job that was accepted before the pool was idle cannot start afterwards. */
    private void awaitIdle(Submission accepted, long nanos) {
        try {
            if (fixture.pool().awaitIdle(nanos, TimeUnit.NANOSECONDS)
                    && !accepted.job().has(Fact.RAN)) {
                accepted.job().note(Fact.UNRUN_WHEN_IDLE);
            }
        } catch (InterruptedException e) {
            // That is one kind of interference.
        }
    }

    private void checkDump() {
        String dump = fixture.pool().dump().toString();
        verify(dump.contains(fixture.pool().name()), "a dump does not name its pool: %s", dump);
    }

    private void checkStats() {
        PoolStats stats = fixture.pool().stats();
        verify(
                stats.queued() >= 0
                        && stats.active() >= 0
                        && stats.active() <= stats.threads()
                        && stats.threads() <= stats.largestThreads()
                        && stats.blockedSubmitters() >= 0
                        && (stats.blockedSubmitters() <= fixture.plan().submitters()
                                || fixture.plan().has(Plan.Feature.GROUPS)),
                "impossible counts: %s",
                stats);
    }

    private void toggleTiming(SeededRandom random) {
        if (timing) {
            fixture.pool().removeListener(timer);
            timing = false;
        } else if (!fixture.plan().flood() || random.oneIn(32)) {
            fixture.pool().addListener(timer);
            timing = true;
        }
    }

    private void prestart() {
        try {
            fixture.pool().prestartAllCoreThreads();
        } catch (Planned | IllegalThreadStateException | OutOfMemoryError thrown) {
            if (fixture.plan().factoryFaults().isEmpty()) {
                throw thrown;
            }
        }
    }
}
