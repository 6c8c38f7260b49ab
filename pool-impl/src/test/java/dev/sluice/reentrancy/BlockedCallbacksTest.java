package dev.sluice.reentrancy;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Futures;
import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.Waiting;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Users' code that blocks in a shutdown holds up its own thread, and nothing else for long. */
class BlockedCallbacksTest {
    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final CompletableFuture<Boolean> release = new CompletableFuture<>();

    @AfterEach
    void release() {
        release.complete(true);
    }

    @Test
    void theOtherFuturesEndAndThePoolTerminatesUnasked() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        fixture.occupy(pool, 1);
        pool.runAsync(NOTHING).whenComplete((none, cancelled) -> release.join());
        CompletableFuture<?> behind = pool.runAsync(NOTHING);
        Waiting joiner = Waiting.in(behind::join);

        Future<?> stopper = inBackground(pool::shutdownNow);

        assertInstanceOf(CancellationException.class, joiner.thrown());
        eventually().until(() -> pool.state() == PoolState.TERMINATED);
        assertFalse(stopper.isDone());
    }

    @Test
    void aLanesLastListenerFindsItsLastFutureEnded() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Lane lane = pool.lane("l", settings -> {});
        Gate gate = fixture.gate();
        Future<String> last = lane.submit(gate, "done");
        CompletableFuture<String> heard = new CompletableFuture<>();
        lane.addListener(new PoolListener() {
            @Override
            public void stateChanged(PoolState state) {
                if (state == PoolState.TERMINATED) {
                    heard.complete(Futures.getUnchecked(last));
                }
            }
        });

        lane.shutdown();
        gate.open();

        assertEquals("done", heard.get(PATIENCE.toSeconds(), SECONDS));
    }

    @Test
    void shutdownNowReturnsEveryTaskThoughARecoveryIsUnderWay() throws Exception {
        for (int round = 0; round < 10; round++) {
            Pool pool = fixture.build(Sluice.builder("p").threads(2));
            fixture.occupy(pool, 2);
            for (int i = 0; i < 20_000; i++) {
                pool.execute(NOTHING);
            }
            Internals.core(pool).context().recovery().request();

            assertEquals(20_000, pool.shutdownNow().size());
        }
    }

    @Test
    void aCallbackThatStopsThePoolAgainTakesNoTaskFromTheFirstCaller() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        fixture.occupy(pool, 1);
        pool.runAsync(NOTHING).whenComplete((none, cancelled) -> pool.shutdownNow());
        pool.execute(NOTHING);

        assertEquals(2, pool.shutdownNow().size());
    }

    @Test
    void manyBlockedCallbacksDoNotEachCostASecondAndMayCloseThePool() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        CountDownLatch started = new CountDownLatch(1);
        pool.execute(() -> {
            started.countDown();
            release.join();
        });
        started.await();
        CountDownLatch closed = new CountDownLatch(100);
        for (int i = 0; i < 100; i++) {
            pool.runAsync(NOTHING).whenComplete((none, cancelled) -> {
                pool.close();
                closed.countDown();
                release.join();
            });
        }

        inBackground(pool::shutdownNow);

        assertTrue(closed.await(PATIENCE.toSeconds(), SECONDS), closed::toString);
    }
}
