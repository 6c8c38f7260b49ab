package dev.sluice.settings;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReconfigureTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void oneCallResizesInEitherDirectionAndInterruptsNothing(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(10).queue(kind.create(100)));
        Gate gate = fixture.occupy(pool, 10);
        for (int i = 0; i < 30; i++) {
            pool.execute(gate);
        }

        pool.reconfigure(settings -> settings.threads(40));
        gate.awaitArrivals(30);
        pool.reconfigure(settings -> settings.threads(9));
        assertEquals(40, pool.stats().active());
        gate.open();

        eventually().until(() -> pool.stats().threads() == 9);
        awaitIdle(pool);
        assertEquals(9, pool.stats().threads());
        assertEquals(0, gate.interrupts());
    }

    // On Java 17 a transfer queue's timed poll can miss its timeout (JDK-8301341), under the JDK's pool too.
    @ParameterizedTest
    @EnumSource(names = "TRANSFER", mode = EnumSource.Mode.EXCLUDE)
    void idleWorkersHearOfTheChange(QueueKind kind) {
        Pool pool = fixture.build(Sluice.builder("p").threads(4).queue(kind.create(4)));
        pool.prestartAllCoreThreads();

        pool.reconfigure(settings -> settings.threads(3));
        eventually().until(() -> pool.stats().threads() == 3);
        pool.reconfigure(settings -> settings.coreThreadsTimeOut(true).keepAlive(Duration.ofNanos(1)));
        eventually().until(() -> pool.stats().threads() == 0);
    }

    @Test
    void anInvalidChangeChangesNothing() {
        Pool pool = fixture.build(Sluice.builder("p").threads(2).queueCapacity(7));
        PoolConfig before = pool.config();

        assertThrows(
                IllegalArgumentException.class,
                () -> pool.reconfigure(s -> s.queueCapacity(3).coreThreads(5)));
        assertThrows(
                IllegalArgumentException.class,
                () -> pool.reconfigure(s -> s.maxThreads(5).unboundedQueue()));

        assertEquals(before, pool.config());
        assertEquals(7, ((ThreadPoolExecutor) pool).getQueue().remainingCapacity());
    }

    @Test
    void aForeignQueueCannotBeResized() {
        Pool pool = fixture.build(Sluice.builder("p").threads(2).queue(new ArrayBlockingQueue<>(7)));
        PoolConfig before = pool.config();

        assertMentions(
                assertThrows(
                        IllegalArgumentException.class,
                        () -> pool.reconfigure(s -> s.threads(3).queueCapacity(9))),
                "queueCapacity is 9",
                "ArrayBlockingQueue");
        assertEquals(before, pool.config());
    }

    @Test
    void aSmallerCapacityDiscardsNothingAndRejectsUntilFewerWait() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queueCapacity(10));
        BlockingQueue<Runnable> queue = ((ThreadPoolExecutor) pool).getQueue();
        fixture.occupy(pool, 1);
        List<? extends Future<?>> waiting =
                IntStream.range(0, 8).mapToObj(i -> pool.submit(NOTHING)).toList();

        pool.reconfigure(settings -> settings.queueCapacity(5));

        for (int left = 8; left >= 5; left--) {
            assertEquals(left, pool.stats().queued());
            assertEquals(0, queue.remainingCapacity());
            assertFalse(pool.tryExecute(NOTHING));
            assertTrue(waiting.get(left - 1).cancel(false));
        }
        assertTrue(pool.tryExecute(NOTHING));
    }

    @Test
    void aBlockedSubmitterGetsTheRoomThatAChangeMakes() throws Exception {
        Pool pool =
                fixture.build(Sluice.builder("p").threads(1).queueCapacity(0).onReject(RejectHandler.block()));
        Gate gate = fixture.occupy(pool, 1);
        List<Consumer<PoolConfig.Builder>> changes = List.of(s -> s.maxThreads(2), s -> s.queueCapacity(1));
        for (Consumer<PoolConfig.Builder> change : changes) {
            Future<?> submitter = inBackground(() -> pool.submit(gate));
            eventually().until(() -> pool.stats().blockedSubmitters() == 1);
            pool.reconfigure(change);
            submitter.get();
        }
        assertEquals(3, pool.stats().submitted());
    }

    @Test
    void aResizeFreesACallbackThatWaitsForAnotherTask() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Gate gate = fixture.gate();
        Future<String> outer = pool.runAsync(gate)
                .thenApply(done -> pool.supplyAsync(() -> "inner").join());
        gate.open();
        eventually().until(() -> pool.stats().queued() == 1);

        pool.reconfigure(settings -> settings.threads(2));

        assertEquals("inner", outer.get(PATIENCE.toSeconds(), SECONDS));
    }

    @Test
    void growthAndHandlerChangeTogether() throws Exception {
        Pool pool =
                fixture.build(Sluice.builder("p").coreThreads(1).maxThreads(2).queueCapacity(1));
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(gate);

        pool.reconfigure(settings -> settings.growth(Growth.THREADS_FIRST).onReject(RejectHandler.discard()));

        gate.awaitArrivals(1);
        pool.execute(gate);
        assertTrue(pool.submit(NOTHING).isCancelled());
    }

    @Test
    void aChangeThatIsOvertakenIsAppliedToTheNewerSettings() {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        AtomicBoolean first = new AtomicBoolean(true);

        pool.reconfigure(settings -> {
            if (first.getAndSet(false)) {
                pool.reconfigure(other -> other.queueCapacity(3));
            }
            settings.threads(5);
        });

        assertEquals(
                List.of(5, 3), List.of(pool.config().maxThreads(), pool.config().queueCapacity()));
    }

    @Test
    void whatTheJdksSettersAcceptBarsNoLaterChange() {
        Pool pool = fixture.build(Sluice.builder("p").threads(2).unboundedQueue());
        ((ThreadPoolExecutor) pool).setMaximumPoolSize(9);
        Pool handOff = fixture.manage(Sluice.cached("c"));
        ((ThreadPoolExecutor) handOff).setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy());

        for (Pool changed : List.of(pool, handOff)) {
            changed.reconfigure(settings -> settings.keepAlive(Duration.ofSeconds(7)));
            assertEquals(Duration.ofSeconds(7), changed.config().keepAlive());
        }
    }
}
