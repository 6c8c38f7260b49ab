package dev.sluice.internal.time;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.internal.wait.Platform;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several dials give their alarms up as one would. */
class DialsTest {

    private final Dials dials = new Dials(Platform.system(), () -> false);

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
                dials.of(mark).add(mark);
            }
            if (random.nextInt(3) == 0) { // This leaves its dial with a time that is too early.
                Mark gone = List.copyOf(expected.values()).get(random.nextInt(expected.size()));
                assertTrue(dials.of(gone).remove(expected.remove(gone.time)));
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
        assertEquals(expected.size(), dials.all().stream().mapToLong(Dial::size).sum());
    }

    /** As beside another thread's distant alarm. A wake-up for each cancel would cost fifty times the cancel. */
    @Test
    void aDialThatKeepsEmptyingWakesTheThreadOnceAndThenLingers() {
        long now = SECONDS.toNanos(5);
        Mark mark = new Mark(HOURS.toNanos(2), 0);
        Dial dial = dials.of(mark);
        assertTrue(dial.isIdleAt(now));
        dial.expectLookAt(HOURS.toNanos(1));

        assertTrue(wakesOnSetOrCancel(dial, mark));
        assertFalse(dial.isIdleAt(now));
        dial.expectLookAt(dial.wantsLookAt());

        assertFalse(wakesOnSetOrCancel(dial, mark));
        assertFalse(dial.isIdleAt(now + SECONDS.toNanos(1)));
        assertTrue(dial.isIdleAt(now + SECONDS.toNanos(2)));
    }

    private static boolean wakesOnSetOrCancel(Dial dial, Mark mark) {
        boolean onSet = dial.add(mark);
        assertTrue(dial.remove(mark));
        return onSet || dial.mayLetThreadGo();
    }
}
