package dev.sluice.diagnostics;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RejectionDumpTest {

    private static final String NAME = "100% \"a,b\"=c {0}";

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final Pool pool =
            fixture.build(Internals.builder(NAME, clock, 4).threads(1).queueCapacity(0));

    private static void reject(Executor executor) {
        assertThrows(RejectedExecutionException.class, () -> executor.execute(NOTHING));
    }

    /** The thread is started before the submit throws, so once it is gone, all that will be logged has been. */
    private void assertNothingMoreIn(CapturedLog log) {
        eventually().until(() -> fixture.threadsNamed(NAME + "-dump").isEmpty());
        assertTrue(log.messages().isEmpty());
    }

    @Test
    void firstRejectionLogsADumpAndTheNextComesTenMinutesLater() throws Exception {
        fixture.occupy(pool, 1);
        CapturedLog log = fixture.captureDumps(NOTHING);
        reject(pool);
        String message = log.next();
        assertTrue(message.contains("is full") && message.contains("1 x dev.sluice.support.Gate"), message);
        clock.advance(Duration.ofSeconds(599));
        reject(pool);
        assertNothingMoreIn(log);
        clock.advance(Duration.ofSeconds(1));
        reject(pool);
        assertTrue(log.next().contains("Rejections: 3 full"));
        assertNothingMoreIn(log);
    }

    @Test
    void submitterDoesNotWaitForTheLog() throws Exception {
        fixture.occupy(pool, 1);
        Gate slowDisk = fixture.gate();
        CapturedLog log = fixture.captureDumps(slowDisk);
        reject(pool);
        slowDisk.awaitArrivals(1);
        reject(pool);
        slowDisk.open();
        assertTrue(log.next().contains("is full"));
        assertNothingMoreIn(log);
    }

    @Test
    void fullLaneIsNamed() throws Exception {
        Lane lane = pool.lane("lane", settings -> settings.threads(1).queueCapacity(0));
        fixture.occupy(lane, 1);
        CapturedLog log = fixture.captureDumps(NOTHING);
        reject(lane);
        assertTrue(log.next().startsWith("Pool \"" + NAME + "/lane\" is full"));
        assertNothingMoreIn(log);
    }

    @Test
    void rejectionThatIsHandledOrIsForShutdownLogsNothing() throws Exception {
        fixture.occupy(pool, 1);
        CapturedLog log = fixture.captureDumps(NOTHING);
        assertFalse(pool.tryExecute(NOTHING));
        pool.reconfigure(settings -> settings.onReject(RejectHandler.callerRuns()));
        pool.execute(NOTHING);
        pool.shutdown();
        reject(pool);
        assertNothingMoreIn(log);
    }
}
