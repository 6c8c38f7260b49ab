package dev.sluice.internal.time;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.math.LongMath;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The wheel against a sorted set. */
class TimerWheelTest {

    private final TimerWheel wheel = new TimerWheel();

    /** Narrow spans make ties and crowded slots; wide ones reach every level, and the end of time. */
    @ParameterizedTest
    @ValueSource(ints = {2, 7, 13, 30, 50, 63})
    void agreesWithASortedSet(int bitsOfSpan) {
        for (int seed = 0; seed < 20; seed++) {
            play(new Random(seed), bitsOfSpan, "seed " + seed);
        }
    }

    private static void play(Random random, int bits, String run) {
        TimerWheel wheel = new TimerWheel();
        TreeSet<FakeAlarm> model =
                new TreeSet<>(Comparator.comparingLong(FakeAlarm::time).thenComparingInt(alarm -> alarm.serial));
        List<FakeAlarm> made = new ArrayList<>();
        long now = 0;
        for (int step = 0; step < 1_500; step++) {
            int choice = random.nextInt(10);
            if (choice < 5 || made.isEmpty()) {
                FakeAlarm alarm = new FakeAlarm(LongMath.saturatedAdd(now, span(random, bits)), step);
                made.add(alarm);
                model.add(alarm);
                wheel.add(alarm);
            } else if (choice < 7) {
                FakeAlarm alarm = made.get(random.nextInt(made.size()));
                assertEquals(model.remove(alarm), wheel.remove(alarm), run);
            } else {
                now = LongMath.saturatedAdd(now, span(random, bits) / 64 + random.nextInt(2));
                FakeAlarm due = !model.isEmpty() && model.first().time <= now ? model.pollFirst() : null;
                assertSame(due, wheel.pollDue(now), run);
                assertTrue(due != null || now == Long.MAX_VALUE || wheel.nextTime() > now, "would spin: " + run);
            }
            assertTrue(model.isEmpty() || wheel.nextTime() <= model.first().time, "would oversleep: " + run);
        }
        assertEquals(new HashSet<>(model), new HashSet<>(wheel.toList()), run);
        model.forEach(alarm -> assertSame(alarm, wheel.pollDue(Long.MAX_VALUE), run));
        assertNull(wheel.pollDue(Long.MAX_VALUE), run);
        assertEquals(Long.MAX_VALUE, wheel.nextTime(), run);
    }

    private static long span(Random random, int bits) {
        return random.nextLong() >>> (Long.SIZE - 1 - random.nextInt(bits));
    }

    @Test
    void alarmForATimeThatHasPassedIsDueAtOnce() {
        FakeAlarm later = new FakeAlarm(5_001, 1);
        wheel.add(new FakeAlarm(5_000, 0));
        wheel.add(later);
        wheel.pollDue(5_000);
        FakeAlarm late = new FakeAlarm(7, 2);
        wheel.add(late);

        assertSame(late, wheel.pollDue(5_000));
        assertNull(wheel.pollDue(5_000));
        assertFalse(wheel.remove(late));
        assertSame(later, wheel.pollDue(5_001));
    }

    @Test
    void placesAreLetGoAsTheirAlarmsAreRemoved() {
        List<FakeAlarm> alarms = IntStream.range(0, 10_000)
                .mapToObj(i -> new FakeAlarm(1L << 40, i))
                .toList();
        alarms.forEach(wheel::add);
        WeakReference<Object> middle = new WeakReference<>(alarms.get(5_000).bucket);
        alarms.subList(1, alarms.size() - 1).forEach(wheel::remove);

        await().until(() -> {
            System.gc();
            return middle.refersTo(null);
        });
        assertEquals(List.of(alarms.get(0), alarms.get(alarms.size() - 1)), wheel.toList());
    }
}
