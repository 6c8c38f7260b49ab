package dev.sluice.lanes;

import static dev.sluice.api.Priority.HIGH;
import static dev.sluice.api.Priority.LOW;
import static dev.sluice.api.Priority.NORMAL;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Flood;
import dev.sluice.support.Gate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The priority lanes of a pool that was built with {@code priorities()}. */
class PrioritiesTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final List<String> order = new CopyOnWriteArrayList<>();

    private static Sluice.Builder oneThread() {
        return Sluice.builder("p").threads(1).priorities();
    }

    @Test
    void highGoesFirstThroughAnyWrapperAndThePoolItselfIsNormal() throws Exception {
        Pool pool = fixture.build(oneThread());
        Gate gate = fixture.occupy(pool, 1);
        for (Priority level : List.of(LOW, HIGH)) {
            var unused = CompletableFuture.runAsync(() -> order.add(level.name()), pool.priority(level));
        }
        pool.execute(() -> order.add("pool"));

        assertEquals(1, pool.priority(NORMAL).stats().queued());
        gate.open();
        awaitIdle(pool);
        assertEquals(List.of("HIGH", "pool", "LOW"), order);
    }

    @Test
    void waitingPrioritiesShare21StartsAs16And4And1AndEachKeepsItsOrder() throws Exception {
        Pool pool = fixture.build(oneThread());
        Gate gate = fixture.occupy(pool, 1);
        for (Priority level : Priority.values()) {
            IntStream.range(0, 50).forEach(i -> pool.priority(level).execute(() -> order.add(level.name() + i)));
        }
        gate.open();
        awaitIdle(pool);

        Map.of(HIGH, 16, NORMAL, 4, LOW, 1).forEach((level, share) -> {
            Predicate<String> ofPriority = name -> name.startsWith(level.name());
            for (int from = 0; from <= 21; from++) {
                assertEquals(
                        (long) share,
                        order.subList(from, from + 21).stream()
                                .filter(ofPriority)
                                .count());
            }
            assertEquals(
                    IntStream.range(0, 50).mapToObj(i -> level.name() + i).toList(),
                    order.stream().filter(ofPriority).toList());
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void endlessHigherWorkDoesNotStarveLowOrALane(int threads) throws Exception {
        Pool pool = fixture.build(oneThread().threads(threads));
        Flood.start(pool.priority(HIGH));
        Flood.start(pool);

        assertEquals(1, pool.priority(LOW).submit(() -> 1).get());
        assertEquals(2, pool.lane("l", lane -> {}).submit(() -> 2).get());
    }

    @Test
    void eachPriorityHasThePoolsCapacityToItselfAndFollowsAChange() throws Exception {
        Pool pool = fixture.build(oneThread().queueCapacity(1).onReject(RejectHandler.block()));
        Lane low = pool.priority(LOW);
        fixture.occupy(low, 1);
        assertTrue(low.tryExecute(NOTHING));
        assertFalse(low.tryExecute(NOTHING));
        assertTrue(pool.priority(HIGH).tryExecute(NOTHING));
        FutureTask<?> blocked = inBackground(() -> low.submit(NOTHING));
        eventually().until(() -> low.stats().blockedSubmitters() == 1);

        pool.reconfigure(settings -> settings.queueCapacity(2).onReject(RejectHandler.discard()));

        blocked.get();
        assertTrue(low.submit(NOTHING).isCancelled());
    }

    @Test
    void tasksOfDifferentPrioritiesThatNeedEachOtherAllGetThreads() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p")
                .coreThreads(0)
                .maxThreads(3)
                .growth(Growth.THREADS_FIRST)
                .priorities());
        Gate gate = fixture.gate();
        Arrays.stream(Priority.values()).forEach(level -> pool.priority(level).execute(gate));

        gate.awaitArrivals(3);
        assertEquals(3, pool.stats().active());
    }

    @Test
    void stoppingOnePriorityDoesNotInterruptTheNextTaskOfThatThread() throws Exception {
        Pool pool = fixture.build(oneThread());
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch stopped = new CountDownLatch(1);
        pool.priority(LOW).execute(() -> {
            started.countDown();
            Uninterruptibles.awaitUninterruptibly(stopped);
        });
        started.await();
        Future<Boolean> next = pool.priority(HIGH).submit(Thread::interrupted);

        pool.priority(LOW).shutdownNow();
        stopped.countDown();

        assertFalse(next.get());
    }

    @Test
    void prioritiesGoWithTimersAndKeys() throws Exception {
        ScheduledPool pool = fixture.manage(oneThread().buildScheduled());
        Flood.start(pool.priority(HIGH));

        assertEquals(1, pool.schedule(() -> 1, 1, MILLISECONDS).get());
        assertEquals(2, pool.keyed("k", keys -> {}).submit("key", () -> 2).get());
    }

    @Test
    void whatCannotWorkIsRejected() {
        Sluice.Builder queueFirst =
                Sluice.builder("p").coreThreads(1).maxThreads(2).priorities();
        assertMentions(assertThrows(IllegalArgumentException.class, queueFirst::build), "THREADS_FIRST");
        Sluice.Builder foreign = oneThread().queue(new PriorityBlockingQueue<>());
        assertMentions(assertThrows(IllegalArgumentException.class, foreign::build), "priorities()", "built-in queue");

        Pool pool = fixture.build(oneThread());
        assertThrows(IllegalArgumentException.class, () -> pool.reconfigure(settings -> settings.maxThreads(2)));
        Pool plain = fixture.build(Sluice.builder("plain"));
        assertMentions(assertThrows(IllegalStateException.class, () -> plain.priority(HIGH)), "priorities()");
    }
}
