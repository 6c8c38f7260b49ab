package dev.sluice.kafka.broker;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits that are long enough for a busy machine, and that take little of it. */
final class Patience {

    private Patience() {}

    static ConditionFactory await() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .dontCatchUncaughtExceptions(); // The handler is global, and other tests are running.
    }

    static void awaitEqual(long expected, Callable<? extends Number> actual) {
        await().untilAsserted(() -> assertEquals(expected, actual.call().longValue()));
    }
}
