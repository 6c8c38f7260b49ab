package dev.sluice.futures;

import static dev.sluice.support.Fixture.NOTHING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Pool;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Some callers never read the future that they get, so a task that its decorator kept from running is logged. */
class FailedDecoratorLogTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final CapturedLog log = fixture.captureLog();

    @Test
    void decoratorThatFailsAFutureIsLoggedOnceAMinute() {
        Pool pool = fixture.pool(builder -> builder.decorator(task -> {
            throw new IllegalStateException("no request");
        }));

        assertTrue(pool.submit(NOTHING).isDone());
        clock.advance(Duration.ofSeconds(59));
        assertTrue(pool.runAsync(NOTHING).isDone());
        assertEquals(1, log.messages().size());
        assertTrue(log.messages().get(0).contains("failed without running"));

        clock.advance(Duration.ofSeconds(1));
        assertTrue(pool.runAsync(NOTHING).isDone());
        assertEquals(2, log.messages().size());
    }
}
