package dev.sluice.benchmarks.kafka;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.math.Quantiles;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;

class WorkloadTest {

    @Test
    void threadsSetTheSizeOfAUniformRow() {
        assertEquals(32_000, new Workload(new Row(Keys.UNIFORM, Work.TEN_MS), 64, 5, 1).records());
    }

    @Test
    void theHottestKeySetsTheSizeOfASkewedRow() {
        Workload workload = new Workload(new Row(Keys.SKEWED, Work.ONE_MS), 64, 5, 1);
        assertEquals(5_000, workload.jobs().filter(job -> job.key() == 0).count());
        assertEquals(0.1, 5_000.0 / workload.records(), 0.01);
    }

    @Test
    void theSeedFixesTheRecords() {
        assertEquals(varying(1).jobs().toList(), varying(1).jobs().toList());
        assertNotEquals(varying(1).jobs().toList(), varying(2).jobs().toList());
    }

    @Test
    void varyingTimesHaveALongTail() {
        int[] micros = varying(1).jobs().mapToInt(Job::micros).toArray();
        assertEquals(1_000, Quantiles.median().compute(micros), 100);
        assertEquals(66_000, Quantiles.percentiles().index(99).compute(micros), 10_000);
    }

    @Test
    void theLimitIsTheTighterOfTheThreadsAndTheHottestKey() {
        Score score = new Score(1_000, 4_000_000_000L, 0, new HandlerTime(24_000_000_000L, 2_000_000_000L), false);
        assertEquals(250, score.perSecond(), 1e-9);
        assertEquals(0.75, score.shareOfLimit(8), 1e-9);
        assertEquals(0.5, score.shareOfLimit(64), 1e-9);
    }

    @Test
    void recordsInOrderAreAllCounted() throws Exception {
        Workload workload = new Workload(new Row(Keys.SKEWED, Work.EMPTY), 64, 0.01, 1);
        Handler handler = new Handler(workload.keys());
        workload.jobs().map(Job::encode).forEach(handler::handle);
        Score score = handler.await(Duration.ZERO);
        assertEquals(workload.records(), score.records());
        assertFalse(score.cutShort());
    }

    @Test
    void aRecordOutOfOrderVoidsTheScore() {
        Handler handler = new Handler(1);
        handler.handle(new Job(0, 1, 0, true).encode());
        assertThrows(ExecutionException.class, () -> handler.await(Duration.ZERO));
    }

    private static Workload varying(long seed) {
        return new Workload(new Row(Keys.UNIFORM, Work.VARYING), 64, 5, seed);
    }
}
