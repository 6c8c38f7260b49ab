package dev.sluice.api.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.Trouble;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecordTextTest {

    @Test
    void valuesPrintUnderTheirPublicNames() {
        PoolStats stats = new PoolStatsImpl(
                PoolState.RUNNING,
                1,
                2,
                13,
                14,
                "why",
                3,
                4,
                5,
                6,
                7,
                8,
                9,
                10,
                Duration.ofSeconds(11),
                Duration.ZERO,
                Map.of(Ending.FAILED, 12L),
                Map.of());
        PoolDump.Busy busy = new PoolDumpImpl.BusyImpl(
                List.of("p-1"),
                Map.of("job", 1),
                Thread.State.WAITING,
                List.of(),
                null,
                null,
                List.of(),
                Duration.ZERO);
        PoolDump dump = new PoolDumpImpl(
                "p",
                false,
                new PoolConfigBuilder().build(),
                stats,
                Map.of(),
                Map.of(),
                Map.of(),
                List.of(busy),
                List.of());

        assertEquals(
                "PoolStats[state=RUNNING, threads=1, largestThreads=2, limit=13, suggestedLimit=14,"
                        + " limitReason=why, active=3, queued=4, queuedInLanes=5, scheduled=6,"
                        + " blockedSubmitters=7, threadsStarted=8, threadsRetired=9, ranInCaller=10, busyTime=PT11S,"
                        + " oldestWait=PT0S, endings={FAILED=12}, rejections={}]",
                stats.toString());
        assertEquals(
                "Busy[threads=[p-1], tasks={job=1}, state=WAITING, stack=[], waitingFor=null, owner=null, ownerStack=[],"
                        + " longestRun=PT0S]",
                busy.toString());
        assertEquals(
                "Trouble[kind=LONG_TASK, summary=slow, dump=" + dump + "]",
                new TroubleImpl(Trouble.Kind.LONG_TASK, "slow", dump).toString());
    }
}
