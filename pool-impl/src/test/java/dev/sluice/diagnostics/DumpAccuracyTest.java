package dev.sluice.diagnostics;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Labelled;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolDump;
import dev.sluice.api.TaskDecorator;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A dump names the right task and the right state, and stays short. */
class DumpAccuracyTest {

    private record Decorator(Runnable before) implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            return () -> {
                before.run();
                task.run();
            };
        }
    }

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private Pool decorated(Runnable before) {
        return fixture.build(Sluice.builder("p").threads(2).unboundedQueue().decorator(new Decorator(before)));
    }

    @Test
    void shortTasksGoByTheirLabelAndNotByTheDecorator() {
        Pool pool = decorated(NOTHING);
        List<String> names = new ArrayList<>();
        while (names.size() < 200) {
            while (pool.stats().queued() < 200) {
                var unused = pool.submit(Labelled.runnable("invoice", () -> LockSupport.parkNanos(10_000)));
            }
            pool.dump().busy().forEach(group -> names.addAll(group.tasks().keySet()));
        }

        assertTrue(names.contains("invoice"));
        assertTrue(Set.of("invoice", "a task whose future has ended").containsAll(names), names::toString);
    }

    @Test
    void taskInsideAForeignFutureGoesByItsOwnFramesAndNotByTheDecorators() throws Exception {
        Gate inDecorator = fixture.gate();
        Gate inTask = fixture.gate();
        Pool pool = decorated(inDecorator);
        var unused = CompletableFuture.runAsync(inTask, pool);

        inDecorator.awaitArrivals(1);
        assertEquals(
                Map.of("a task inside a CompletableFuture", 1),
                pool.dump().busy().get(0).tasks());
        inDecorator.open();
        inTask.awaitArrivals(1);
        assertEquals(
                Map.of("dev.sluice.support.Gate", 1), pool.dump().busy().get(0).tasks());
    }

    private static void enter(Object monitor, Runnable inside) {
        synchronized (monitor) {
            inside.run();
        }
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void workerThatWaitsForAVirtualThreadsMonitorIsBlocked() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Thread worker = pool.submit(Thread::currentThread).get();
        Object monitor = new Object();
        Gate gate = fixture.gate();
        Thread owner = Internals.virtualThreads("owner").newThread(() -> enter(monitor, gate));
        owner.start();
        gate.awaitArrivals(1);
        pool.execute(() -> enter(monitor, NOTHING));
        eventually().until(() -> owner.getState() == Thread.State.WAITING && worker.getState() == Thread.State.BLOCKED);

        PoolDump dump = pool.dump();
        gate.open();

        assertEquals(Thread.State.BLOCKED, dump.busy().get(0).state());
        assertFalse(dump.toString().contains("null"), dump::toString);
    }

    @Test
    void onlyTheBusiestLanesHaveALine() {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        pool.pause();
        List<Lane> lanes = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            lanes.add(pool.lane("lane-" + i, settings -> {}));
        }
        assertEquals(List.of("Lanes: 100 open, 0 with work"), linesOnLanes(pool));

        lanes.subList(0, 30).forEach(lane -> lane.execute(NOTHING));
        lanes.get(25).execute(NOTHING);

        List<String> lines = linesOnLanes(pool);
        assertEquals("Lane \"p/lane-25\": 0 running, 2 queued; rejections: none", lines.get(0));
        assertEquals(List.of("Lanes: 100 open, 30 with work"), lines.subList(20, lines.size()));
        assertEquals(100, pool.dump().lanes().size());
    }

    private static List<String> linesOnLanes(Pool pool) {
        return pool.dump()
                .toString()
                .lines()
                .filter(line -> line.startsWith("Lane"))
                .toList();
    }
}
