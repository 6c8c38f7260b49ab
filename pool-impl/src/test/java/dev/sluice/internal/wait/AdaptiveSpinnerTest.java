package dev.sluice.internal.wait;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spinning has to pay for itself. */
class AdaptiveSpinnerTest {

    private static final int WAITS = 100_000;

    private final ScriptedPlatform platform = new ScriptedPlatform();
    private final AdaptiveSpinner spinner = new AdaptiveSpinner(platform);
    private long made;
    private int yields;

    /** How many of {@link #WAITS} waits, each of this length, were spun. */
    private int spins(long length) {
        int spins = 0;
        for (int wait = 0; wait < WAITS; wait++) {
            long end = platform.now + length;
            if (spinner.isWorthwhile()) {
                spins++;
                spinner.spin(() -> platform.now >= end ? true : null, 1, () -> made);
            }
        }
        return spins;
    }

    @Test
    void shortWaitsAreSpun() {
        assertTrue(spins(1_000) > WAITS * 0.99);
    }

    @ParameterizedTest
    @ValueSource(longs = {20_000, 1_000_000})
    void waitsThatOutlastAWakeUpAreHardlyEverSpunEvenAfterGoodTimes(long length) {
        spins(1_000);
        long before = platform.now;

        assertTrue(spins(length) < WAITS / 25);
        assertTrue(platform.now - before < WAITS * 100L);
        assertTrue(spins(1_000) > WAITS * 0.97);
    }

    @Test
    void aTryOutlastsAFirstWaitThatIncludesAWakeUp() {
        spins(1_000_000);
        while (!spinner.isWorthwhile()) {
            platform.now += 1_000;
        }
        long end = platform.now + 20_000;
        spinner.spin(() -> platform.now >= end ? true : null, 1, () -> made);

        assertEquals(WAITS, spins(1_000));
    }

    @Test
    void itYieldsWhereOnlyThatLetsTheOtherSideRun() {
        platform.duringYield = () -> made++;
        int ended = 0;
        for (int wait = 0; wait < WAITS; wait++) {
            long before = made;
            if (spinner.isWorthwhile() && spinner.spin(() -> made > before ? true : null, 1, () -> made) != null) {
                ended++;
            }
        }

        assertTrue(ended > WAITS * 0.99);
        assertTrue(platform.now < WAITS * 400L);
    }

    @Test
    void itHardlyEverYieldsWhereThatLosesATimeSlice() {
        platform.duringYield = () -> {
            platform.now += 4_000_000;
            yields++;
        };
        spins(1_000_000);

        assertTrue(yields <= 4, () -> yields + " yields");
    }

    @Test
    void manyLossesAtOnceCostNoMoreThanOne() {
        SpinBudget budget = new SpinBudget();
        for (int thread = 0; thread < 5_000; thread++) {
            budget.settle(-4_000_000);
        }

        assertFalse(budget.allowsTry(30));
        assertTrue(IntStream.range(0, 40_000).anyMatch(wait -> budget.allowsTry(30)));
    }

    @Test
    void itCanBeTurnedOff() {
        spinner.disable();
        assertEquals(0, spins(1_000));
    }

    @Test
    void onOneProcessorItGivesWayOnlyWhileTheTimeGoesToTheOtherSide() {
        platform.oneProcessor = true;
        platform.duringYield = () -> {
            platform.now += 4_000_000;
            made += 100_000;
        };
        assertTrue(spins(1_000) > WAITS * 0.99);

        platform.duringYield = () -> platform.now += 4_000_000;
        assertTrue(spins(1_000) < 15);
    }

    @Test
    void onOneProcessorItSoonRecoversFromAnEarlyAbsence() {
        platform.oneProcessor = true;
        platform.duringYield = () -> {
            platform.now += 20_000_000;
            platform.duringYield = () -> platform.now += 1_000;
        };

        assertTrue(WAITS - spins(1_000) < 21_000);
    }

    @Test
    void onOneProcessorOneLongAbsenceDoesNotStopIt() {
        platform.oneProcessor = true;
        Runnable brief = () -> platform.now += 1_000;
        platform.duringYield = brief;
        spins(1_000);
        platform.duringYield = () -> {
            platform.now += 20_000_000;
            platform.duringYield = brief;
        };
        assertEquals(WAITS, spins(1_000));
    }
}
