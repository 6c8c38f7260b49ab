package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The life of one pool: load, chaos, a finale, and the audit. It runs on a {@link Caller}, and may hang. */
final class Round {
    private final List<Submitter> submitters = new ArrayList<>();
    private final List<Page> pages = new ArrayList<>();
    private final Plan plan;
    private final Dice dice;
    private final Thread.UncaughtExceptionHandler onFailure;
    private final FaultyThreads threads;
    private final Stage stage;
    private final Events events;
    private int handedBack;

    Round(Plan plan, Thread.UncaughtExceptionHandler onFailure) {
        this.plan = plan;
        this.onFailure = onFailure;
        dice = new Dice(plan.seed()).fork();
        threads = new FaultyThreads(plan.factoryFaults(), dice.fork(), onFailure);
        stage = new Stage(plan, dice, threads);
        events = new Events(plan.timed());
        stage.pool().addListener(events);
    }

    Pool pool() {
        return stage.pool();
    }

    void play() throws InterruptedException {
        long deadline = System.nanoTime() + plan.timeLimit().toNanos();
        Meddler meddler = new Meddler(stage);
        List<Caller> callers = new ArrayList<>();
        for (int i = 0; i < plan.submitters(); i++) {
            Submitter submitter = new Submitter(stage, meddler, dice.fork(), deadline);
            submitters.add(submitter);
            pages.add(submitter.page());
            callers.add(new Caller("submitter-" + i, submitter, onFailure));
        }
        callers.forEach(Thread::start);
        Dice chaos = dice.fork();
        while (progress() < plan.chaosUntil() && System.nanoTime() - deadline < 0) {
            meddler.disturb(chaos, callers);
            LockSupport.parkNanos(chaos.below(plan.flood() ? 4_000_000 : 100_000));
        }
        if (plan.mayQueueWithoutThreads()) {
            threads.heal();
            pool().reconfigure(settings -> {});
        }
        shutDownUnderLoad();
        callers.forEach(Uninterruptibles::joinUninterruptibly);
        Thread.interrupted(); // A FutureTask may have been cancelled while this thread ran it from the list.
        if (!pool().isShutdown()) {
            awaitRest();
            audit();
            if (plan.queue() == QueueKind.SLUICE) {
                threads.heal();
                pages.add(RoomCheck.run(stage));
            }
            stage.executor().shutdown();
        }
        verify(stage.executor().awaitTermination(1, TimeUnit.DAYS), "awaitTermination gave up early");
        checkTerminated();
        audit();
        threads.forget();
    }

    private double progress() {
        return pages.stream().mapToDouble(Page::size).sum() / plan.submitters() / plan.tasksEach();
    }

    private void shutDownUnderLoad() {
        switch (plan.finale()) {
            case WATCH, AWAIT_IDLE -> {}
            case SHUTDOWN -> stage.executor().shutdown();
            case SHUTDOWN_NOW -> stop();
            case SHUTDOWN_THEN_NOW -> {
                stage.executor().shutdown();
                LockSupport.parkNanos(dice.below(100_000));
                stop();
            }
            case CLOSE -> {
                pool().close();
                checkTerminated();
            }
        }
    }

    private void stop() {
        List<Runnable> unrun = stage.shutdownNow();
        handedBack = unrun.size();
        unrun.forEach(task -> Caller.current().runAs(Fact.HANDED_BACK, task));
    }

    private void awaitRest() throws InterruptedException {
        // Reading the counts wakes nobody, whereas awaitIdle might.
        while (plan.finale() == Plan.Finale.WATCH && hasWork(pool().stats())) {
            LockSupport.parkNanos(100_000);
        }
        verify(pool().awaitIdle(1, TimeUnit.DAYS), "awaitIdle gave up early");
    }

    private static boolean hasWork(PoolStats stats) {
        return stats.queued() > 0 || stats.active() > 0;
    }

    private void checkTerminated() {
        verify(pool().isTerminated(), "the wait for termination has returned, but the pool is %s", pool().state());
        for (Thread worker : threads.workers()) {
            verify(!worker.isAlive(), "%s outlived its pool", worker.getName());
        }
    }

    private void audit() {
        submitters.forEach(submitter -> submitter.receipts().forEach(Receipt::checkEnded));
        PoolStats stats = pool().stats();
        new Audit(stage, pages).check(stats, handedBack);
        if (stats.state() == PoolState.TERMINATED) {
            events.check(stats, threads.workers().size());
        }
    }
}
