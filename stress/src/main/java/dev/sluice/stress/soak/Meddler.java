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

/** Makes the trouble that a plan calls for. */
final class Meddler {
    private final AtomicReferenceArray<@Nullable Receipt> recent = new AtomicReferenceArray<>(8);
    private final AtomicInteger offered = new AtomicInteger();
    private final PoolListener timer = new Events(true);
    private final Stage stage;
    private final List<Plan.Trouble> troubles;
    private boolean timing;

    Meddler(Stage stage) {
        this.stage = stage;
        troubles = stage.plan().troubles();
    }

    /** Lets any thread cancel, remove or wait for this task. */
    void offer(Receipt receipt) {
        recent.set(offered.getAndIncrement() % recent.length(), receipt);
    }

    /** A submitter's turn: it meddles with a recent task, its own or another's. */
    void meddle(Dice dice) {
        if (!troubles.isEmpty()) {
            meddle(dice.pick(troubles), dice, dice.oneIn(2) ? Long.MAX_VALUE : dice.below(100_000));
        }
    }

    /** The turn of the round's own thread, which alone changes the settings, and never waits for long. */
    void disturb(Dice dice, List<? extends Thread> submitters) {
        stage.layers().resumeKeys();
        if (troubles.isEmpty()) {
            return;
        }
        Plan.Trouble trouble = dice.pick(troubles);
        switch (trouble) {
            case RESIZE -> stage.resize(dice);
            case USE_JDK_SETTERS -> stage.useJdkSetter(dice);
            case CHANGE_HANDLER -> stage.changeHandler(dice);
            case INTERRUPT_SUBMITTER -> dice.pick(submitters).interrupt();
            case TOGGLE_TIMING -> toggleTiming(dice);
            case PRESTART -> prestart();
            case PAUSE -> pause(dice);
            case END_LAYER -> stage.takeBack(dice.oneIn(8) ? stage.layers().endOne(dice) : List.of());
            case DUMP -> checkDump();
            default -> meddle(trouble, dice, dice.below(100_000));
        }
    }

    private void meddle(Plan.Trouble trouble, Dice dice, long patience) {
        Receipt receipt = recent.get(dice.below(recent.length()));
        if (receipt == null) {
            return;
        }
        switch (trouble) {
            case CANCEL -> receipt.cancel(false);
            case CANCEL_AND_INTERRUPT -> receipt.cancel(true);
            case REMOVE -> receipt.removeFrom(stage.executor());
            case PURGE -> stage.executor().purge();
            case AWAIT_FUTURE -> receipt.await(patience);
            case AWAIT_IDLE -> awaitIdle(receipt, Math.min(patience, 200_000));
            case READ_STATS -> checkStats();
            case CANCEL_QUEUED -> cancelQueued(dice);
            default -> {}
        }
    }

    /** A job that is submitted during a pause cannot start until it is over. Now and then the pause is left on. */
    private void pause(Dice dice) {
        stage.pool().pause();
        Job job = stage.looseJob(Job.Act.RETURN);
        if (!stage.layers().pickLasting(dice).tryExecute(job)) {
            job.note(Fact.REFUSED);
        }
        LockSupport.parkNanos(dice.below(200_000));
        verify(!job.has(Fact.RAN), "a task started in a paused pool");
        if (!dice.oneIn(4)) {
            stage.pool().resume();
        }
    }

    private void cancelQueued(Dice dice) {
        AtomicInteger chosen = new AtomicInteger();
        long cancelled = stage.layers().pick(dice).cancelQueued(task -> {
            Job job = task instanceof Job.Call call ? call.job() : task instanceof Job plain ? plain : null;
            if (job == null || dice.oneIn(2)) {
                return false;
            }
            job.note(Fact.SWEPT);
            chosen.incrementAndGet();
            return true;
        });
        verify(cancelled <= chosen.get(), "cancelQueued took %s tasks, but its filter chose %s", cancelled, chosen);
    }

    /** A job that was accepted before the pool was idle cannot start afterwards. */
    private void awaitIdle(Receipt accepted, long nanos) {
        try {
            if (stage.pool().awaitIdle(nanos, TimeUnit.NANOSECONDS)
                    && !accepted.job().has(Fact.RAN)) {
                accepted.job().note(Fact.UNRUN_WHEN_IDLE);
            }
        } catch (InterruptedException e) {
            // That is one of the troubles.
        }
    }

    private void checkDump() {
        String dump = stage.pool().dump().toString();
        verify(dump.contains(stage.pool().name()), "a dump does not name its pool: %s", dump);
    }

    private void checkStats() {
        PoolStats stats = stage.pool().stats();
        verify(
                stats.queued() >= 0
                        && stats.active() >= 0
                        && stats.active() <= stats.threads()
                        && stats.threads() <= stats.largestThreads()
                        && stats.blockedSubmitters() >= 0
                        && (stats.blockedSubmitters() <= stage.plan().submitters()
                                || stage.plan().has(Plan.Feature.GROUPS)),
                "impossible counts: %s",
                stats);
    }

    private void toggleTiming(Dice dice) {
        if (timing) {
            stage.pool().removeListener(timer);
            timing = false;
        } else if (!stage.plan().flood() || dice.oneIn(32)) {
            stage.pool().addListener(timer);
            timing = true;
        }
    }

    private void prestart() {
        try {
            stage.pool().prestartAllCoreThreads();
        } catch (Planned | IllegalThreadStateException | OutOfMemoryError thrown) {
            if (stage.plan().factoryFaults().isEmpty()) {
                throw thrown;
            }
        }
    }
}
