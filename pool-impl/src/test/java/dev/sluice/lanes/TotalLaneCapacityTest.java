package dev.sluice.lanes;

import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bound on the tasks that wait in all of a pool's lanes. */
@SuppressWarnings("FutureReturnValueIgnored")
class TotalLaneCapacityTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ScheduledPool pool =
            fixture.scheduled(builder -> builder.threads(3).totalLaneCapacity(3));
    private final Lane first = pool.lane("first", settings -> settings.threads(1));
    private final Lane second = pool.lane("second", settings -> settings.threads(1));

    private static int fill(Lane lane) {
        int accepted = 0;
        while (accepted < 100 && lane.tryExecute(NOTHING)) {
            accepted++;
        }
        return accepted;
    }

    @ParameterizedTest
    @ValueSource(ints = {5, Integer.MAX_VALUE})
    void lanesAndKeysShareTheBoundAndTimersDoNot(int perKey) throws Exception {
        KeyedExecutor<String> keyed =
                pool.keyed("keys", settings -> settings.threads(1).capacityPerKey(perKey));
        fixture.occupy(first, 1);
        fixture.occupy(task -> keyed.execute("a", task), 1);
        keyed.execute("b", NOTHING);
        pool.schedule(NOTHING, HOUR);

        assertEquals(2, fill(first));
        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> first.execute(NOTHING)), "totalLaneCapacity 3");
        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> keyed.execute("c", NOTHING)),
                "totalLaneCapacity 3");
    }

    @Test
    void floodedLaneShutsOutNoTaskThatCouldStart() throws Exception {
        fixture.occupy(first, 1);
        fill(first);

        assertEquals(1, resultOf(second.submit(() -> 1)));
    }

    @Test
    void roomInOneLaneWakesASubmitterOfAnother() throws Exception {
        second.reconfigure(Map.of("on-reject", "block"));
        fixture.occupy(first, 1);
        fixture.occupy(second, 1);
        Future<?> waiting = first.submit(NOTHING);
        fill(first);
        for (Runnable makeRoom : List.<Runnable>of(
                () -> waiting.cancel(false), () -> pool.reconfigure(Map.of("total-lane-capacity", 4)))) {
            Future<?> blocked = inBackground(() -> second.submit(NOTHING));
            eventually().until(() -> second.stats().blockedSubmitters() == 1);
            makeRoom.run();
            resultOf(blocked);
        }
    }

    @Test
    void noPlaceIsLostHoweverTasksEnd() throws Exception {
        Lane evicting = pool.lane(
                "evicting", settings -> settings.threads(1).queueCapacity(1).onReject(RejectHandler.discardOldest()));
        second.reconfigure(Map.of("on-reject", "block"));
        List<Future<?>> producers = new ArrayList<>();
        for (Lane lane : List.of(second, second, evicting)) {
            producers.add(inBackground(() -> {
                for (int i = 0; i < 5_000; i++) {
                    try {
                        Future<?> future = lane.submit(NOTHING);
                        if (i % 3 == 0) {
                            future.cancel(false);
                        }
                    } catch (RejectedExecutionException nothingToEvict) {
                        assertSame(
                                evicting, lane); // Its only task is running, and the other lane has filled the bound.
                    }
                }
                return true;
            }));
        }
        for (Future<?> producer : producers) {
            resultOf(producer);
        }
        awaitIdle(pool);
        fixture.occupy(second, 1);
        fill(second);
        second.shutdownNow();

        fixture.occupy(first, 1);
        assertEquals(3, fill(first));
    }

    @Test
    void poolThatWasBuiltWithoutOneSaysHowToGetIt() {
        Pool plain = fixture.pool(builder -> builder);

        assertMentions(
                assertThrows(
                        IllegalArgumentException.class,
                        () -> plain.reconfigure(settings -> settings.totalLaneCapacity(5))),
                "totalLaneCapacity is 5",
                "Build it with");
    }
}
