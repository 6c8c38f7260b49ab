package dev.sluice.lifecycle;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class PauseTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final AtomicInteger runs = new AtomicInteger();

    private Pool poolOn(QueueKind kind) {
        return fixture.build(Sluice.builder("p").threads(2).queue(kind.create(100)));
    }

    @ParameterizedTest
    @EnumSource
    void noTaskSubmittedAfterPauseStartsBeforeResume(QueueKind kind) throws Exception {
        Pool pool = poolOn(kind);
        pool.prestartAllCoreThreads();
        assertHeldByEachPause(pool, task -> pool.tryExecute(task) ? 1 : 0);
    }

    @Test
    void pauseHoldsLanesPrioritiesKeysAndTimers() throws Exception {
        ScheduledPool pool =
                fixture.manage(Sluice.builder("p").threads(2).priorities().buildScheduled());
        Lane lane = pool.lane("lane", settings -> settings.threads(1));
        KeyedExecutor<String> keyed = pool.keyed("keyed", settings -> {});
        assertHeldByEachPause(pool, task -> {
            lane.execute(task);
            keyed.execute("key", task);
            pool.priority(Priority.HIGH).execute(task);
            assertNotNull(pool.schedule(task, 0, SECONDS));
            return 4;
        });
    }

    @Test
    void aPausedPoolIsIdleOnceItsLastLaneTaskIsCancelled() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Lane lane = pool.lane("lane", settings -> {});
        lane.submit(runs::incrementAndGet).get();
        awaitIdle(pool);
        pool.pause();

        assertTrue(lane.submit(runs::incrementAndGet).cancel(false));

        awaitIdle(pool);
        pool.resume();
        assertEquals(2, lane.submit(runs::incrementAndGet).get());
    }

    /** {@code submit} returns how many copies of its task were accepted. Each pause meets workers that are between or inside tasks. */
    private void assertHeldByEachPause(Pool pool, Function<Runnable, Integer> submit) throws Exception {
        AtomicInteger resumes = new AtomicInteger();
        AtomicInteger early = new AtomicInteger();
        int accepted = 0;
        for (int round = 0; round < 40; round++) {
            int pause = round;
            accepted += submit.apply(runs::incrementAndGet);
            pool.pause();
            accepted += submit.apply(() -> {
                early.addAndGet(resumes.get() > pause ? 0 : 1);
                runs.incrementAndGet();
            });
            assertEquals(pause, resumes.getAndIncrement());
            pool.resume();
            awaitIdle(pool);
        }
        assertEquals(0, early.get());
        assertEquals(accepted, runs.get());
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void runningTaskGoesOnAndItsWorkerThenRests(QueueKind kind) throws Exception {
        Pool pool = poolOn(kind);
        Gate gate = fixture.occupy(pool, 2);
        pool.execute(runs::incrementAndGet);
        pool.pause();
        gate.open();
        eventually().until(() -> pool.stats().completed() == 2 && pool.stats().active() == 0);
        assertTrue(pool.isPaused());
        assertFalse(pool.awaitIdle(Duration.ofMillis(5)));
        assertEquals(
                List.of(0, 0, 1),
                List.of(gate.interrupts(), runs.get(), pool.stats().queued()));
        pool.resume();
        awaitIdle(pool);
        assertEquals(1, runs.get());
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void resumeStartsTheThreadsThatTheQueueIsOwed(QueueKind kind) throws Exception {
        Pool pool = poolOn(kind);
        Gate gate = fixture.gate();
        pool.pause();
        pool.execute(gate);
        pool.execute(gate);
        pool.resume();
        gate.awaitArrivals(2);
        assertEquals(2, pool.stats().threads());
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void shutdownEndsAPauseAndDrains(QueueKind kind) throws Exception {
        Pool pool = poolOn(kind);
        pool.pause();
        pool.execute(runs::incrementAndGet);
        pool.close();
        pool.pause();
        assertFalse(pool.isPaused());
        assertEquals(1, runs.get());
    }

    @Test
    void shutdownDrainsTheLanesOfAPausedPool() {
        Pool pool = poolOn(QueueKind.SLUICE);
        pool.pause();
        pool.lane("lane", settings -> {}).execute(runs::incrementAndGet);
        pool.close();
        assertEquals(1, runs.get());
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void shutdownNowHandsBackWhatAPauseHeld(QueueKind kind) throws Exception {
        Pool pool = poolOn(kind);
        pool.pause();
        Future<?> held = pool.submit(runs::incrementAndGet);
        assertEquals(1, pool.shutdownNow().size());
        assertTrue(held.isCancelled());
        assertTrue(pool.awaitTermination(PATIENCE));
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void submitterThatAPauseBlockedGetsInAtResume(QueueKind kind) throws Exception {
        Pool pool = fixture.build(
                Sluice.builder("p").threads(1).queue(kind.create(1)).onReject(RejectHandler.block()));
        pool.pause();
        Future<?> submitter = inBackground(() -> {
            IntStream.range(0, 4).forEach(i -> pool.execute(runs::incrementAndGet));
            return null;
        });
        eventually().until(() -> submitter.isDone() || pool.stats().blockedSubmitters() == 1);
        assertEquals(0, runs.get());
        pool.resume();
        submitter.get();
        awaitIdle(pool);
        assertEquals(4, runs.get());
    }

    @Test
    void pausedPoolCanBeShrunk() {
        Pool pool = poolOn(QueueKind.SLUICE);
        pool.prestartAllCoreThreads();
        pool.pause();
        pool.reconfigure(settings -> settings.threads(1));
        eventually().until(() -> pool.stats().threads() == 1);
    }

    @Test
    void callerRunsIsNotHeldByAPause() {
        Pool pool = fixture.build(Sluice.builder("p").queueCapacity(0).onReject(RejectHandler.callerRuns()));
        pool.pause();
        pool.execute(runs::incrementAndGet);
        assertEquals(1, runs.get());
    }

    @Test
    void taskTakenAsThePauseBeganIsHeldAndKeepsItsInterrupt() throws Exception {
        Gate inPoll = fixture.gate();
        AtomicReference<Thread> worker = new AtomicReference<>();
        @SuppressWarnings("serial")
        BlockingQueue<Runnable> slow = new LinkedBlockingQueue<>() {
            @Override
            public Runnable poll() {
                worker.set(Thread.currentThread());
                inPoll.run();
                return super.poll();
            }
        };
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queue(slow));
        pool.execute(NOTHING);
        inPoll.awaitArrivals(1);
        pool.pause();
        Future<Boolean> held = pool.submit(() -> Thread.currentThread().isInterrupted());
        inPoll.open();
        eventually().until(() -> slow.isEmpty() && worker.get().getState() == Thread.State.WAITING);
        worker.get().interrupt();
        eventually().until(() -> !worker.get().isInterrupted());
        assertFalse(held.isDone());
        pool.resume();
        assertTrue(held.get());
    }
}
