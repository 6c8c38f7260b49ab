package dev.sluice.stats;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitIdle;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TimesTest {

    private static final PoolListener TIMING = new PoolListener() {
        @Override
        public boolean timesTasks() {
            return true;
        }
    };

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();

    private Pool timed(Sluice.Builder builder) {
        Pool pool = fixture.build(Internals.setPlatform(builder, clock, 4));
        pool.addListener(TIMING);
        return pool;
    }

    /** An enqueue time may lose its last bit, so this rounds. */
    private static void assertSeconds(long expected, Duration actual) {
        assertEquals(expected * 1_000, actual.plusNanos(1_000).toMillis());
    }

    @Test
    void busyTimeGrowsWhileTasksRunAndCountsEachOnce() throws Exception {
        Pool pool = timed(Sluice.builder("p").threads(2));
        Gate gate = fixture.occupy(pool, 2);
        clock.advance(Duration.ofSeconds(5));
        assertSeconds(10, pool.stats().busyTime());
        assertSeconds(5, pool.dump().busy().get(0).longestRun());
        gate.open();
        awaitIdle(pool);
        clock.advance(Duration.ofSeconds(5));
        assertSeconds(10, pool.stats().busyTime());
    }

    @ParameterizedTest
    @EnumSource(names = {"SLUICE", "ARRAY", "LINKED"})
    void oldestWaitFollowsTheHeadOfTheQueue(QueueKind kind) throws Exception {
        Pool pool = timed(Sluice.builder("p").threads(1).queue(kind.create(4, clock)));
        fixture.occupy(pool, 1);
        Future<?> first = pool.submit(NOTHING);
        clock.advance(Duration.ofSeconds(3));
        Future<?> second = pool.submit(NOTHING);
        clock.advance(Duration.ofSeconds(4));
        assertSeconds(7, pool.stats().oldestWait());
        first.cancel(false);
        assertSeconds(4, pool.stats().oldestWait());
        second.cancel(false);
        assertEquals(Duration.ZERO, pool.stats().oldestWait());
    }

    @Test
    void laneHasItsOwnFiguresAndThePoolIncludesThem() throws Exception {
        Pool pool = timed(Sluice.builder("p").threads(2));
        Lane lane = pool.lane("lane", settings -> settings.threads(1));
        fixture.occupy(pool, 1);
        fixture.occupy(lane, 1);
        lane.execute(NOTHING);
        clock.advance(Duration.ofSeconds(2));
        assertSeconds(2, lane.stats().busyTime());
        assertSeconds(4, pool.stats().busyTime());
        assertSeconds(2, lane.stats().oldestWait());
        assertSeconds(2, pool.stats().oldestWait());
    }

    @Test
    void withNoTimingListenerBothAreZeroAndTheClockIsNotRead() throws Exception {
        Pool pool = fixture.build(Internals.builder("p", clock, 4).threads(1));
        fixture.occupy(pool, 1);
        pool.execute(NOTHING);
        clock.advance(Duration.ofSeconds(2));
        long reads = clock.reads();
        assertEquals(Duration.ZERO, pool.stats().busyTime().plus(pool.stats().oldestWait()));
        assertEquals(reads, clock.reads());
    }
}
