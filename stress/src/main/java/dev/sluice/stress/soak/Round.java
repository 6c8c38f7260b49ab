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

/** The life of one pool: load, chaos, a stop, and the audit. It runs on a {@link Caller}, and may hang. */
final class Round {
    private static final Duration DEADLINE_THREAD_LAG = Duration.ofSeconds(5);

    private final List<Submitter> submitters = new ArrayList<>();
    private final List<RecordTable> tables = new ArrayList<>();
    private final Plan plan;
    private final SeededRandom random;
    private final Thread.UncaughtExceptionHandler onFailure;
    private final FaultyThreads threads;
    private final Fixture fixture;
    private final Events events;

    Round(Plan plan, Thread.UncaughtExceptionHandler onFailure) {
        this.plan = plan;
        this.onFailure = onFailure;
        random = new SeededRandom(plan.seed()).fork();
        threads = new FaultyThreads(plan.factoryFaults(), random.fork(), onFailure);
        fixture = new Fixture(plan, random, threads, onFailure);
        events = new Events(plan.timed());
        fixture.pool().addListener(events);
    }

    Pool pool() {
        return fixture.pool();
    }

    void play() throws InterruptedException {
        long deadline = System.nanoTime() + plan.timeLimit().toNanos();
        Chaos chaos = new Chaos(fixture);
        List<Caller> callers = new ArrayList<>();
        for (int i = 0; i < plan.submitters(); i++) {
            Submitter submitter = new Submitter(fixture, chaos, random.fork(), deadline);
            submitters.add(submitter);
            tables.add(submitter.table());
            callers.add(new Caller("submitter-" + i, submitter, onFailure));
        }
        callers.forEach(Thread::start);
        SeededRandom chaosRandom = random.fork();
        while (progress() < plan.chaosUntil() && System.nanoTime() - deadline < 0) {
            chaos.disturb(chaosRandom, callers);
            LockSupport.parkNanos(chaosRandom.below(plan.flood() ? 4_000_000 : 100_000));
        }
        if (plan.mayQueueWithoutThreads()) {
            threads.stopFailing();
            pool().reconfigure(settings -> {});
        }
        if (!plan.stopMode().comesUnderLoad() && pool().isPaused()) { // Otherwise the shutdown must end the pause.
            pool().resume();
        }
        shutDownUnderLoad();
        for (Caller caller : callers) {
            while (caller.isAlive() && !pool().isShutdown() && plan.has(Plan.Feature.HALTING_KEYS)) {
                fixture.children().resumeKeys();
                LockSupport.parkNanos(100_000);
            }
            Uninterruptibles.joinUninterruptibly(caller);
        }
        if (!pool().isShutdown()) {
            awaitRest();
            auditRunning();
            if (plan.queue() == QueueKind.SLUICE && !plan.has(Plan.Feature.PRIORITIES)) {
                threads.stopFailing();
                tables.add(RoomCheck.run(fixture));
            }
            fixture.executor().shutdown();
        }
        verify(fixture.executor().awaitTermination(1, TimeUnit.DAYS), "awaitTermination gave up early");
        checkTerminated();
        // A late submitter may have started one after the end. It must go by itself.
        threads.timerThreads().forEach(Uninterruptibles::joinUninterruptibly);
        // That one may in turn have started a thread for a callback, which is what ends an expired task's future.
        threads.timerThreads().forEach(Uninterruptibles::joinUninterruptibly);
        if (plan.has(Plan.Feature.VIRTUAL_THREADS)) { // That pool makes such threads itself, so they cannot be joined.
            auditRunning();
        } else {
            audit();
        }
        threads.forget();
    }

    private double progress() {
        return tables.stream().mapToDouble(RecordTable::size).sum() / plan.submitters() / plan.tasksEach();
    }

    private void shutDownUnderLoad() {
        switch (plan.stopMode()) {
            case WATCH, AWAIT_IDLE -> {}
            case SHUTDOWN -> fixture.executor().shutdown();
            case SHUTDOWN_NOW -> fixture.shutdownNow();
            case SHUTDOWN_THEN_NOW -> {
                fixture.executor().shutdown();
                LockSupport.parkNanos(random.below(100_000));
                fixture.shutdownNow();
            }
            case STOP -> stopInStages();
            case CLOSE -> {
                pool().close();
                checkTerminated();
            }
        }
    }

    private void stopInStages() {
        boolean patient = random.oneIn(2);
        StopReport report =
                fixture.stop(Duration.ofNanos(random.below(3) * 50_000L), patient ? Duration.ofDays(1) : Duration.ZERO);
        verify(report.terminated() || !patient, "stop gave up early: %s", report);
        if (report.terminated()) {
            checkTerminated();
        }
    }

    private void awaitRest() throws InterruptedException {
        // Reading the counts wakes nobody, whereas awaitIdle might.
        boolean mayLieDormant = plan.has(Plan.Feature.TIMERS) || plan.has(Plan.Feature.HALTING_KEYS);
        while ((plan.stopMode() == Plan.StopMode.WATCH || mayLieDormant) && hasWork(pool().stats())) {
            fixture.children().resumeKeys();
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
        new Audit(fixture, Iterables.concat(tables, fixture.looseTables())).check(stats, fixture.handedBack());
        fixture.children().check(stats);
        fixture.limiterCalls().check();
        if (stats.state() == PoolState.TERMINATED) {
            boolean virtual = plan.has(Plan.Feature.VIRTUAL_THREADS);
            events.check(
                    stats, virtual ? stats.threadsStarted() : threads.workers().size());
        }
    }
}
