package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The hand-offs of a bulkhead, of a stage, and of a lane that gives up its turn. A stranded task shows as a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class SharingModelTest {

    @Test
    void heavyKeysSubmitterGoesOnWhenItsTaskEnds() throws Exception {
        explore(30, model -> {
            Pool pool = model.pool(builder -> builder.threads(1));
            KeyedExecutor<String> tenants = model.withoutPreemption(() ->
                    pool.keyed("k", keys -> keys.threadsPerKey(2).capacity(2).onReject(RejectHandler.block())));
            var release = model.flag();
            model.untilParked(() -> tenants.tryExecute("heavy", release::await));
            release.raise();
            assertEquals(1, tenants.submit("heavy", () -> 1).get());
        });
    }

    @Test
    void stageThatEndsAsItsTaskDetachesFreesItsKey() throws Exception {
        explore(30, model -> {
            Pool pool = model.pool(builder -> builder.threads(1));
            KeyedExecutor<String> tenants =
                    model.withoutPreemption(() -> pool.keyed("k", keys -> keys.threadsPerKey(1)));
            var release = model.flag();
            CompletableFuture<Integer> stage = new CompletableFuture<>();
            Future<Integer> first = model.untilParked(() -> tenants.composeAsync("key", () -> {
                release.await();
                return stage;
            }));
            Future<Boolean> second = model.withoutPreemption(() -> tenants.submit("key", first::isDone));
            release.raise();
            stage.complete(1);
            assertTrue(second.get());
        });
    }

    @Test
    void laneThatGivesUpItsTurnLeavesNoTokenBehindInAPause() throws Exception {
        explore(60, model -> {
            Pool pool = model.pool(builder -> builder.threads(1));
            Lane slow = model.withoutPreemption(() -> pool.lane("slow", lane -> {}));
            Lane quick = model.withoutPreemption(() -> pool.lane("quick", lane -> {}));
            var release = model.flag();
            model.untilParked(() -> pool.tryExecute(() -> {
                slow.execute(() -> model.elapse(Duration.ofSeconds(1)));
                slow.execute(() -> {});
                quick.execute(() -> {
                    model.elapse(Duration.ofMillis(1)); // So that it ends its time slice.
                    release.await();
                });
                quick.execute(() -> {});
            }));

            release.raise(); // The worker takes the slow lane's token next, and gives the turn to the quick one.
            pool.pause();
            slow.cancelQueued(task -> true);
            quick.cancelQueued(task -> true);

            assertTrue(pool.awaitIdle(Duration.ofDays(1)));
        });
    }
}
