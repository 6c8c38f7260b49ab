package dev.sluice;

import static dev.sluice.Fixture.NOTHING;
import static dev.sluice.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Virtual workers sleep with no timer of their own, and expire all the same. */
class VirtualKeepAliveTest extends OnFakeTime {

    private static final String KEEPER = "p-keep-alive";

    private Pool elastic(int most) {
        return pool(builder -> builder.coreThreads(0)
                .maxThreads(most)
                .growth(Growth.THREADS_FIRST)
                .keepAlive(MINUTE)
                .asIfVirtual());
    }

    private void awaitRest(int workers) {
        clock.awaitSleepers(workers + 1);
    }

    @Test
    void idleWorkersShareOneTimerAndExpireOnTime() throws Exception {
        Pool pool = elastic(5);
        fixture.occupy(pool, 5).open();
        awaitRest(5);
        assertEquals(1, clock.timedSleepers());

        clock.advance(MINUTE.minusNanos(1));
        awaitRest(5);
        assertEquals(5, pool.stats().threads());
        clock.advance(Duration.ofNanos(1));

        eventually().until(() -> pool.stats().threads() == 0);
        outwait(KEEPER);
    }

    @Test
    void aTaskThatIsRunningWhenAnOldKeepAliveEndsIsNotInterrupted() throws Exception {
        Pool pool = elastic(1);
        pool.execute(NOTHING);
        awaitRest(1);
        Gate gate = fixture.occupy(pool, 1);

        outwait(KEEPER);
        gate.open();
        awaitRest(1);

        assertEquals(List.of(0, 1), List.of(gate.interrupts(), pool.stats().threads()));
        clock.advance(MINUTE);
        eventually().until(() -> pool.stats().threads() == 0);
    }

    @Test
    void aShorterKeepAliveAppliesAtOnce() {
        Pool pool = elastic(1);
        pool.execute(NOTHING);
        awaitRest(1);

        pool.reconfigure(settings -> settings.keepAlive(Duration.ofSeconds(1)));
        eventually().until(() -> lastSleep(KEEPER).compareTo(Duration.ofSeconds(1)) <= 0);
        clock.advance(Duration.ofSeconds(1));

        eventually().until(() -> pool.stats().threads() == 0);
    }

    @Test
    void withNoThreadToKeepTimeAWorkerKeepsItsOwn() throws Exception {
        Pool pool = elastic(1);
        Gate gate = fixture.occupy(pool, 1);
        outOfThreads = true;
        gate.open();
        clock.awaitSleepers(1);

        assertEquals(1, clock.timedSleepers());
        clock.advance(MINUTE);
        eventually().until(() -> pool.stats().threads() == 0);
    }

    @Test
    void closingLeavesNoThread() {
        Pool pool = elastic(1);
        pool.execute(NOTHING);
        awaitRest(1);

        pool.close();

        assertEquals(List.of(), List.copyOf(threads.alive()));
    }
}
