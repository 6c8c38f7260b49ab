package dev.sluice.internal.wait;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class ContentionBackoffTest {

    private final ScriptedPlatform platform = new ScriptedPlatform();
    private final AdaptiveSpinner spinner = new AdaptiveSpinner(platform);
    private long consumed;
    private final ContentionBackoff backoff = new ContentionBackoff(spinner, () -> consumed);

    private void othersTakeOneEvery(long nanosEach) {
        platform.duringSpin = nanos -> consumed += nanos / nanosEach;
        platform.duringPark = platform.duringSpin;
    }

    @Test
    void aWorkerDoesNotParkBesideOthersThatAreSlow() {
        othersTakeOneEvery(1_000);
        backoff.standBy();

        assertEquals(List.of(), platform.parks);
    }

    @Test
    void aWorkerParksUntilTheOthersSlowDown() {
        othersTakeOneEvery(20);
        platform.duringPark = nanos -> consumed += nanos / (platform.parks.size() < 3 ? 20 : 1_000);
        backoff.standBy();

        assertEquals(3, platform.parks.size());
    }

    @Test
    void aWorkerComesBackHoweverLongTheFloodLasts() {
        othersTakeOneEvery(20);
        backoff.standBy();

        assertEquals(ContentionBackoff.MOST_PARKS, platform.parks.size());
    }

    @Test
    void aProducerWaitsForABatchOnlyWhenLittleRoomIsLeft() {
        backoff.awaitBatch(0, 1_000);
        backoff.awaitBatch(500, 1_000);
        backoff.awaitBatch(1, 4);
        assertEquals(List.of(), platform.spins);

        backoff.awaitBatch(1, 1_000);
        assertEquals(1, platform.spins.size());
        assertEquals(List.of(), platform.parks);
    }

    @Test
    void nothingBacksOffWithSpinningOffOrOnOneProcessor() {
        othersTakeOneEvery(20);
        spinner.setEnabled(false);
        backOffInEveryWay();
        spinner.setEnabled(true);
        platform.oneProcessor = true;
        backOffInEveryWay();

        assertEquals(List.of(), platform.spins);
        assertEquals(List.of(), platform.parks);
    }

    private void backOffInEveryWay() {
        backoff.pause();
        backoff.awaitBatch(1, 1_000);
        backoff.standBy();
    }
}
