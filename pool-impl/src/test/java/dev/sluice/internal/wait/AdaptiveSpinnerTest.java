package dev.sluice.internal.wait;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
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
    @ValueSource(longs = {5_000, 20_000, 1_000_000})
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
    void onlyAStreamGetsAHeadStart() {
        spinner.spin(() -> true, AdaptiveSpinner.STREAM - 1, () -> made);
        assertEquals(List.of(), platform.spins);

        spinner.spin(() -> true, 10, () -> made);
        spinner.spin(() -> true, 1_000_000, () -> made);
        assertEquals(
                List.of(10L * AdaptiveSpinner.HEAD_START_PER_ELEMENT, (long) AdaptiveSpinner.LONGEST_HEAD_START),
                platform.spins);
    }

    @Test
    void manyLossesAtOnceCostNoMoreThanOne() {
        SpinBudget budget = new SpinBudget();
        for (int thread = 0; thread < 5_000; thread++) {
            budget.add(-4_000_000);
        }

        assertFalse(budget.allowsSpin());
        assertTrue(IntStream.range(0, 40_000).anyMatch(wait -> budget.allowsSpin()));
    }

    @Test
    void itCanBeTurnedOff() {
        spinner.setEnabled(false);
        assertEquals(0, spins(1_000));
    }

    @Test
    void onOneProcessorItYieldsOnlyWhileTheTimeGoesToTheOtherSide() {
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
    void underAQuotaOfOneProcessorItHardlyEverYieldsInALoop() {
        platform.oneProcessor = true; // The yields return at once, since the host has processors to spare.
        spins(1_000);
        long before = platform.now;
        spins(10_000);

        assertTrue(platform.now - before < WAITS * 100L);
    }
}
