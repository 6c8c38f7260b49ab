package dev.sluice.diagnostics;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.Trouble;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatchdogTest {

    private static final Duration THRESHOLD = Duration.ofSeconds(4);

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final List<Trouble> found = new CopyOnWriteArrayList<>();
    private Pool pool;

    private void build(UnaryOperator<Sluice.Builder> settings) {
        pool = fixture.build(
                settings.apply(Internals.builder("watched", clock, 4).threads(1)));
        pool.addListener(new PoolListener() {
            @Override
            public void troubleFound(Trouble trouble) {
                found.add(trouble);
            }
        });
    }

    /** Moves the clock, and waits until the watchdog has scanned once, scheduled its next scan and made its reports. */
    private void scanAfter(long seconds) {
        AlarmScheduler scheduler = Internals.core(pool).alarmScheduler("watchdog");
        eventually().until(() -> clock.parkedWithTimeout() == 1);
        clock.advance(Duration.ofSeconds(seconds));
        eventually().until(() -> scheduler.alarms().stream().anyMatch(alarm -> alarm.time() > scheduler.now()));
        eventually().until(() -> !hasThread("watched-dump"));
    }

    private List<Trouble.Kind> kinds() {
        return found.stream().map(Trouble::kind).toList();
    }

    private boolean hasWatchdog() {
        return hasThread("watched-watchdog");
    }

    private boolean hasThread(String name) {
        return !fixture.threadsNamed(name).isEmpty();
    }

    @Test
    void longTaskIsReportedOnceToTheLogAndTheListener() throws Exception {
        build(builder -> builder.watchTasksLongerThan(THRESHOLD));
        fixture.occupy(pool, 1);
        CapturedLog log = fixture.captureDumps(NOTHING);
        scanAfter(1);
        scanAfter(3);
        assertEquals(List.of(), kinds());
        scanAfter(1);
        Trouble trouble = Iterables.getOnlyElement(found);
        assertEquals(Trouble.Kind.LONG_TASK, trouble.kind());
        assertEquals("dev.sluice.support.Gate on \"watched-1\" has run for over PT4S", trouble.summary());
        assertEquals(THRESHOLD, trouble.dump().busy().get(0).longestRun());
        assertEquals("Pool \"watched\": " + trouble.summary() + "\n" + trouble.dump(), log.next());
        scanAfter(600);
        assertEquals(1, found.size());
    }

    @Test
    void runOfShortTasksOfOneClassIsNotALongTask() throws Exception {
        build(builder -> builder.watchTasksLongerThan(THRESHOLD));
        List<Gate> gates = Stream.generate(fixture::gate).limit(5).toList();
        gates.forEach(pool::execute);
        for (Gate gate : gates) {
            gate.awaitArrivals(1);
            scanAfter(3);
            gate.open();
        }
        assertEquals(List.of(), kinds());
    }

    @Test
    void secondLongTaskIsReportedWhenTheMinuteIsUp() throws Exception {
        build(builder -> builder.threads(2).watchTasksLongerThan(THRESHOLD));
        for (int i = 0; i < 2; i++) {
            fixture.occupy(pool, 1);
            scanAfter(1);
            scanAfter(4);
        }
        scanAfter(54);
        assertEquals(1, found.size());
        scanAfter(1);
        assertTrue(found.get(1).summary().contains("watched-2"));
    }

    @Test
    void saturationIsReportedOnceAMinuteWhileItLasts() throws Exception {
        build(builder -> builder.watchSaturationLongerThan(THRESHOLD));
        Gate gate = fixture.occupy(pool, 1);
        scanAfter(1);
        scanAfter(10);
        pool.execute(NOTHING);
        scanAfter(1);
        scanAfter(3);
        assertEquals(List.of(), kinds());
        scanAfter(1);
        scanAfter(59);
        assertEquals(List.of(Trouble.Kind.SATURATION), kinds());
        scanAfter(1);
        assertEquals(2, found.size());
        gate.open();
        awaitIdle(pool);
        scanAfter(600);
        assertEquals(2, found.size());
    }

    @Test
    void rejectionsAreSaturationUntilTheyStop() throws Exception {
        build(builder -> builder.queueCapacity(0).watchSaturationLongerThan(THRESHOLD));
        fixture.occupy(pool, 1);
        for (boolean rejecting : List.of(true, false, true, true)) {
            assertEquals(List.of(), kinds());
            assertFalse(rejecting && pool.tryExecute(NOTHING));
            scanAfter(4);
        }
        assertEquals(List.of(Trouble.Kind.SATURATION), kinds());
    }

    @Test
    void laneAtItsLimitIsSaturatedBesideIdleThreads() throws Exception {
        build(builder -> builder.threads(3).watchSaturationLongerThan(THRESHOLD));
        pool.prestartAllCoreThreads();
        Lane lane = pool.lane("lane", settings -> settings.threads(1));
        fixture.occupy(lane, 1);
        lane.execute(NOTHING);
        scanAfter(1);
        scanAfter(4);
        assertEquals(List.of(Trouble.Kind.SATURATION), kinds());
    }

    @Test
    void pauseIsNotSaturation() throws Exception {
        build(builder -> builder.watchSaturationLongerThan(THRESHOLD));
        fixture.occupy(pool, 1);
        pool.execute(NOTHING);
        pool.pause();
        scanAfter(1);
        scanAfter(600);
        assertEquals(List.of(), kinds());
    }

    @Test
    void deadlockIsNamedOnceThoughBothThresholdsPass() {
        build(builder -> builder.watchTasksLongerThan(THRESHOLD).watchSaturationLongerThan(THRESHOLD));
        assertNotNull(pool.submit(() -> pool.submit(NOTHING).get()));
        eventually().until(() -> !pool.dump().deadlocks().isEmpty());
        scanAfter(1);
        scanAfter(4);
        assertEquals(List.of(Trouble.Kind.DEADLOCK), kinds());
        assertTrue(found.get(0).summary().contains("queued behind it"));
    }

    @Test
    void watchdogIsTurnedOnAndOffLive() throws Exception {
        build(builder -> builder);
        fixture.occupy(pool, 1);
        assertFalse(hasWatchdog());
        pool.reconfigure(settings -> settings.settings(Map.of("watch-tasks-longer-than", "4s")));
        scanAfter(1);
        scanAfter(4);
        assertEquals(List.of(Trouble.Kind.LONG_TASK), kinds());
        pool.reconfigure(settings -> settings.watchTasksLongerThan(null));
        eventually().until(() -> {
            clock.advance(THRESHOLD);
            return !hasWatchdog();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void poolThatHasEndedHasNoWatchdog(boolean hadOne) {
        build(builder -> builder.watchTasksLongerThan(hadOne ? Duration.ofSeconds(Long.MAX_VALUE) : null));
        assertEquals(hadOne, hasWatchdog());
        pool.close();
        pool.reconfigure(settings -> settings.watchTasksLongerThan(THRESHOLD));
        assertFalse(hasWatchdog());
    }
}
