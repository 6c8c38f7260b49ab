package dev.sluice.internal.wait;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.internal.util.Platform;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A woken thread stands by only while others do better without it, and never for long. */
class ContentionBackoffTest {

    private final ScriptedPlatform platform = new ScriptedPlatform();
    private long passed;
    private long pending = 10_000;
    private final ContentionBackoff courtesy =
            new ContentionBackoff(platform, new ProgressProbe(() -> passed, () -> pending));

    /** Wakes a thread while others pass one element in each {@code pace} nanoseconds. */
    private void wake(long pace, long timeout) {
        ContentionBackoff.Signal signal = new ContentionBackoff.Signal();
        courtesy.note(signal, false);
        passed += 10_000 / pace;
        platform.duringNap = platform.duringNap.andThen(nanos -> passed += nanos / pace);
        courtesy.standBy(signal, platform.now, timeout);
    }

    @ParameterizedTest
    @CsvSource({"1000,10000", "10000,10000", "10000,0"})
    void itJoinsAtOnceWhenItCanHelp(long pace, long backlog) {
        pending = backlog;
        wake(pace, Platform.FOREVER);
        assertEquals(List.of(), platform.naps);
    }

    @ParameterizedTest
    @CsvSource({"25,10000", "1000,1"})
    void itStandsByInShortNapsWhileOthersKeepUpButNotForEver(long pace, long backlog) {
        pending = backlog;
        wake(pace, Platform.FOREVER);
        assertEquals(20, platform.naps.size());
        assertEquals(
                List.of(50_000L, 400_000L), List.of(Collections.min(platform.naps), Collections.max(platform.naps)));
    }

    @Test
    void itJoinsOneNapAfterTheOthersStall() {
        ContentionBackoff.Signal signal = new ContentionBackoff.Signal();
        courtesy.note(signal, false);
        passed += 1_000;
        courtesy.standBy(signal, 0, Platform.FOREVER);
        assertEquals(1, platform.naps.size());
    }

    @Test
    void aThreadThatGoesToSleepRousesIt() {
        platform.duringNap = nanos -> courtesy.goingToSleep();
        wake(25, Platform.FOREVER);
        assertEquals(1, platform.naps.size());
        assertEquals(List.of(Thread.currentThread()), platform.unparked);
    }

    @Test
    void itKeepsToItsTimeout() {
        wake(25, 200_000);
        assertEquals(List.of(50_000L, 100_000L), platform.naps);
    }
}
