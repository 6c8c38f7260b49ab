package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The hand-offs of a bulkhead and of a stage. A stranded task shows as a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class BulkheadModelTest {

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
}
