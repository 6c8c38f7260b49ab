package dev.sluice.tracing;

import static dev.sluice.tracing.Probe.inRequest;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.SluiceExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the migration page says that the OpenTelemetry agent loses a span, it does so on the JDK's pool too. */
class AgentLimitsTest {

    private final Semaphore release = new Semaphore(0);
    private final Probe probe = new Probe();
    private ThreadPoolExecutor pool;

    private void occupy(boolean jdk) {
        pool = jdk
                ? new ThreadPoolExecutor(1, 1, 0, SECONDS, new ArrayBlockingQueue<>(2))
                : new SluiceExecutor(1, 1, 0, SECONDS, new ArrayBlockingQueue<>(2));
        pool.execute(release::acquireUninterruptibly);
    }

    @AfterEach
    void close() {
        release.release();
        pool.shutdown();
    }

    private static List<String> withoutSpan(List<String> context) {
        List<String> rest = new ArrayList<>(context);
        if (Agent.ATTACHED.contains(Agent.OPEN_TELEMETRY)) {
            rest.set(Agent.ATTACHED.indexOf(Agent.OPEN_TELEMETRY), Agent.NONE);
        }
        return rest;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void objectThatIsQueuedTwiceHasNoSpanTheSecondTime(boolean jdk) throws Throwable {
        occupy(jdk);
        List<String> first = inRequest(() -> pool.execute(probe));
        List<String> second = inRequest(() -> pool.execute(probe));
        release.release();

        assertEquals(first, probe.awaitContext());
        assertEquals(withoutSpan(second), probe.awaitContext());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void submitWithinASubmitHasNoSpan(boolean jdk) throws Throwable {
        occupy(jdk);
        pool.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
        pool.execute(() -> {});
        pool.execute(() -> {});
        List<String> context = inRequest(() -> pool.execute(() -> {
            pool.getQueue().clear();
            pool.execute(probe);
        }));
        release.release();

        assertEquals(withoutSpan(context), probe.awaitContext());
    }
}
