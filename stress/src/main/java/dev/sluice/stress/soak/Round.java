package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import com.google.common.base.VerifyException;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.StopReport;
import dev.sluice.stress.QueueKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The life of one pool: load, chaos, a finale, and the audit. It runs on a {@link Caller}, and may hang. */
final class Round {
    private static final Duration DEADLINE_THREAD_LAG = Duration.ofSeconds(5);

    private final List<Submitter> submitters = new ArrayList<>();
    private final List<Page> pages = new ArrayList<>();
    private final Plan plan;
    private final Dice dice;
    private final Thread.UncaughtExceptionHandler onFailure;
    private final FaultyThreads threads;
    private final Stage stage;
    private final Events events;

    Round(Plan plan, Thread.UncaughtExceptionHandler onFailure) {
        this.plan = plan;
        this.onFailure = onFailure;
        dice = new Dice(plan.seed()).fork();
        threads = new FaultyThreads(plan.factoryFaults(), dice.fork(), onFailure);
        stage = new Stage(plan, dice, threads, onFailure);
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
        if (!plan.finale().comesUnderLoad() && pool().isPaused()) { // Otherwise the shutdown must end the pause.
            pool().resume();
        }
        shutDownUnderLoad();
        for (Caller caller : callers) {
            while (caller.isAlive() && !pool().isShutdown() && plan.has(Plan.Feature.HALTING_KEYS)) {
                stage.layers().resumeKeys();
                LockSupport.parkNanos(100_000);
            }
            Uninterruptibles.joinUninterruptibly(caller);
        }
        if (!pool().isShutdown()) {
            awaitRest();
            auditRunning();
            if (plan.queue() == QueueKind.SLUICE && !plan.has(Plan.Feature.PRIORITIES)) {
                threads.heal();
                pages.add(RoomCheck.run(stage));
            }
            stage.executor().shutdown();
        }
        verify(stage.executor().awaitTermination(1, TimeUnit.DAYS), "awaitTermination gave up early");
        checkTerminated();
        // A late submitter may have started one after the end. It must go by itself.
        threads.clocks().forEach(Uninterruptibles::joinUninterruptibly);
        if (plan.has(Plan.Feature.VIRTUAL_THREADS)) { // That pool makes such threads itself, so they cannot be joined.
            auditRunning();
        } else {
            audit();
        }
        threads.forget();
    }

    private double progress() {
        return pages.stream().mapToDouble(Page::size).sum() / plan.submitters() / plan.tasksEach();
    }

    private void shutDownUnderLoad() {
        switch (plan.finale()) {
            case WATCH, AWAIT_IDLE -> {}
            case SHUTDOWN -> stage.executor().shutdown();
            case SHUTDOWN_NOW -> stage.shutdownNow();
            case SHUTDOWN_THEN_NOW -> {
                stage.executor().shutdown();
                LockSupport.parkNanos(dice.below(100_000));
                stage.shutdownNow();
            }
            case STOP -> stopInStages();
            case CLOSE -> {
                pool().close();
                checkTerminated();
            }
        }
    }

    private void stopInStages() {
        boolean patient = dice.oneIn(2);
        StopReport report =
                stage.stop(Duration.ofNanos(dice.below(3) * 50_000L), patient ? Duration.ofDays(1) : Duration.ZERO);
        verify(report.terminated() || !patient, "stop gave up early: %s", report);
        if (report.terminated()) {
            checkTerminated();
        }
    }

    private void awaitRest() throws InterruptedException {
        // Reading the counts wakes nobody, whereas awaitIdle might.
        boolean mayLieDormant = plan.has(Plan.Feature.TIMERS) || plan.has(Plan.Feature.HALTING_KEYS);
        while ((plan.finale() == Plan.Finale.WATCH || mayLieDormant) && hasWork(pool().stats())) {
            stage.layers().resumeKeys();
            LockSupport.parkNanos(100_000);
        }
        verify(pool().awaitIdle(1, TimeUnit.DAYS), "awaitIdle gave up early");
        if (mayLieDormant && hasWork(pool().stats())) { // Counts that are read under load may miss a task.
            awaitRest();
        }
    }

    private static boolean hasWork(PoolStats stats) {
        return stats.queued() > 0 || stats.active() > 0 || stats.scheduled() > 0;
    }

    private void checkTerminated() {
        verify(pool().isTerminated(), "the wait for termination has returned, but the pool is %s", pool().state());
        for (Thread worker : threads.workers()) {
            verify(!worker.isAlive(), "%s outlived its pool", worker.getName());
        }
    }

    /** In an idle pool the deadline thread may still be counting a task, or calling its listeners. Nothing shows that. */
    private void auditRunning() {
        long giveUp = System.nanoTime() + (plan.hasDeadlines() ? DEADLINE_THREAD_LAG.toNanos() : 0);
        while (true) {
            try {
                audit();
                return;
            } catch (VerifyException e) {
                if (System.nanoTime() - giveUp >= 0) {
                    throw e;
                }
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    private void audit() {
        submitters.forEach(Submitter::checkFuturesEnded);
        PoolStats stats = pool().stats();
        new Audit(stage, Iterables.concat(pages, stage.loosePages())).check(stats, stage.handedBack());
        stage.layers().check(stats);
        if (stats.state() == PoolState.TERMINATED) {
            boolean virtual = plan.has(Plan.Feature.VIRTUAL_THREADS);
            events.check(
                    stats, virtual ? stats.threadsStarted() : threads.workers().size());
        }
    }
}
