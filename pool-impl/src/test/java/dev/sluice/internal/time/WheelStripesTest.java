package dev.sluice.internal.time;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.AdaptiveSpinner;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several wheels give their alarms up as one would. */
class WheelStripesTest {

    private final WheelStripes wheels = new WheelStripes(new AdaptiveSpinner(Platform.system()));

    @ParameterizedTest
    @ValueSource(longs = {200, 100_000, 1L << 40})
    void alarmsComeDueInOrderOfTimeWhicheverStripeHasThem(long span) {
        Random random = new Random(span);
        TreeMap<Long, FakeAlarm> expected = new TreeMap<>();
        long now = 0;
        int fired = 0;
        for (int step = 0; step < 20_000; step++) {
            FakeAlarm alarm = new FakeAlarm(now + 1 + random.nextLong(span), step);
            alarm.stripe = random.nextInt(Platform.system().stripes());
            if (expected.putIfAbsent(alarm.time, alarm) == null) {
                wheels.of(alarm.stripe()).add(alarm);
            }
            if (random.nextInt(3) == 0) { // This leaves its wheel with a time that is too early.
                FakeAlarm gone = List.copyOf(expected.values()).get(random.nextInt(expected.size()));
                assertTrue(wheels.of(gone.stripe()).remove(expected.remove(gone.time)));
            }
            if (random.nextInt(30) == 0) {
                now += random.nextLong(span);
                for (Alarm due = wheels.pollDue(now); due != null; due = wheels.pollDue(now), fired++) {
                    assertSame(expected.pollFirstEntry().getValue(), due);
                    assertTrue(due.time() <= now);
                }
                assertEquals(0, expected.headMap(now, true).size());
            }
        }
        assertTrue(fired > 5_000);
        assertEquals(
                expected.size(),
                wheels.all().stream().mapToLong(WheelStripe::size).sum());
    }

    /** As beside another thread's distant alarm. A wake-up for each cancel would cost many times the cancel. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStripeThatKeepsEmptyingWakesTheThreadOnceAndThenKeepsItAlive(boolean setAgainBeforeTheScan) {
        long now = SECONDS.toNanos(5);
        FakeAlarm alarm = new FakeAlarm(HOURS.toNanos(2), 0);
        WheelStripe wheel = wheels.of(alarm.stripe());
        assertEquals(OptionalLong.empty(), wheel.onScan(now));
        wheel.setNextScan(HOURS.toNanos(1));
        assertFalse(wheel.add(alarm));
        assertTrue(wakesOnCancel(wheel, alarm));

        if (setAgainBeforeTheScan) {
            wheel.add(alarm);
        }
        wheel.setNextScan(wheel.onScan(now).orElseThrow());
        if (!setAgainBeforeTheScan) {
            assertFalse(wheel.add(alarm));
        }

        assertFalse(wakesOnCancel(wheel, alarm));
        assertEquals(OptionalLong.of(now + SECONDS.toNanos(2)), wheel.onScan(now + SECONDS.toNanos(1)));
        assertEquals(OptionalLong.empty(), wheel.onScan(now + SECONDS.toNanos(2)));
    }

    private static boolean wakesOnCancel(WheelStripe wheel, FakeAlarm alarm) {
        assertTrue(wheel.remove(alarm));
        return wheel.requestScanIfEmptied();
    }
}
