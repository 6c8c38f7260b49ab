package dev.sluice.internal.lane;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.internal.wait.ScriptedPlatform;
import org.junit.jupiter.api.Test;

class TimeSliceTest {

    private final ScriptedPlatform platform = new ScriptedPlatform();
    private final TimeSlice slice = new TimeSlice(platform);

    /** How many more tasks of this length the slice holds. */
    private int tasksUntilOver(long nanosEach) {
        int tasks = 0;
        do {
            platform.now += nanosEach;
            tasks++;
        } while (!slice.isOver());
        return tasks;
    }

    @Test
    void aLongTaskHasASliceToItself() {
        assertEquals(1, tasksUntilOver(1_000_000));
        assertTrue(slice.timeIfSlow() >= 1_000_000);
    }

    @Test
    void tinyTasksShareASliceAndSeldomReadTheClock() {
        assertEquals(64, tasksUntilOver(0));
        assertEquals(0, slice.timeIfSlow());
        assertTrue(platform.now <= 10 * 100, "at most ten readings, of 100 ns each");
    }

    @Test
    void atMostEightLongTasksFollowATinyOne() {
        slice.isOver();

        assertEquals(8, tasksUntilOver(1_000_000));
    }
}
