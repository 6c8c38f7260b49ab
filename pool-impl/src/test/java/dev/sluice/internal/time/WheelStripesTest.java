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

/** Several dials give their alarms up as one would. */
class WheelStripesTest {

    private final WheelStripes dials = new WheelStripes(new AdaptiveSpinner(Platform.system()));

    @ParameterizedTest
    @ValueSource(longs = {200, 100_000, 1L << 40})
    void alarmsComeDueInOrderOfTimeWhicheverDialHasThem(long span) {
        Random random = new Random(span);
        TreeMap<Long, Mark> expected = new TreeMap<>();
        long now = 0;
        int rung = 0;
        for (int step = 0; step < 20_000; step++) {
            Mark mark = new Mark(now + 1 + random.nextLong(span), step);
            mark.stripe = random.nextInt(Platform.system().stripes());
            if (expected.putIfAbsent(mark.time, mark) == null) {
                dials.of(mark.stripe()).add(mark);
            }
            if (random.nextInt(3) == 0) { // This leaves its dial with a time that is too early.
                Mark gone = List.copyOf(expected.values()).get(random.nextInt(expected.size()));
                assertTrue(dials.of(gone.stripe()).remove(expected.remove(gone.time)));
            }
            if (random.nextInt(30) == 0) {
                now += random.nextLong(span);
                for (Alarm due = dials.pollDue(now); due != null; due = dials.pollDue(now), rung++) {
                    assertSame(expected.pollFirstEntry().getValue(), due);
                    assertTrue(due.time() <= now);
                }
                assertEquals(0, expected.headMap(now, true).size());
            }
        }
        assertTrue(rung > 5_000);
        assertEquals(
                expected.size(),
                dials.all().stream().mapToLong(WheelStripe::size).sum());
    }

    /** As beside another thread's distant alarm. A wake-up for each cancel would cost many times the cancel. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDialThatKeepsEmptyingWakesTheThreadOnceAndThenLingers(boolean setAgainBeforeTheLook) {
        long now = SECONDS.toNanos(5);
        Mark mark = new Mark(HOURS.toNanos(2), 0);
        WheelStripe dial = dials.of(mark.stripe());
        assertEquals(OptionalLong.empty(), dial.noteLook(now));
        dial.expectLookAt(HOURS.toNanos(1));
        assertFalse(dial.add(mark));
        assertTrue(wakesOnCancel(dial, mark));

        if (setAgainBeforeTheLook) {
            dial.add(mark);
        }
        dial.expectLookAt(dial.noteLook(now).orElseThrow());
        if (!setAgainBeforeTheLook) {
            assertFalse(dial.add(mark));
        }

        assertFalse(wakesOnCancel(dial, mark));
        assertEquals(OptionalLong.of(now + SECONDS.toNanos(2)), dial.noteLook(now + SECONDS.toNanos(1)));
        assertEquals(OptionalLong.empty(), dial.noteLook(now + SECONDS.toNanos(2)));
    }

    private static boolean wakesOnCancel(WheelStripe dial, Mark mark) {
        assertTrue(dial.remove(mark));
        return dial.askForLookIfEmptied();
    }
}
