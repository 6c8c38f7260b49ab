package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.Internals;
import dev.sluice.api.Limiter;
import dev.sluice.api.Pool;
import dev.sluice.internal.adaptive.Regulator;
import dev.sluice.model.ModelRun.Flag;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A busy pool is always sampled, and a limiter leaves nobody waiting beside a free permit. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class AdaptiveModelTest {

    @Test
    void workerThatGetsBusyAsTheSamplerStopsIsSampled() throws Exception {
        explore(300, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).adaptive());
            model.withoutPreemption(() -> {
                pool.execute(() -> {});
                model.awaitParked(2);
                return pool;
            });
            Flag release = model.flag();
            model.elapse(Duration.ofNanos(Regulator.SAMPLE_NANOS)); // This sample finds nothing, if it comes first.
            model.withoutPreemption(() -> pool.tryExecute(release::await));
            model.awaitParked(2);
            long samples = model.withoutPreemption(
                    () -> Internals.core(pool).alarmScheduler("sampler").size());
            release.raise();
            assertEquals(1, samples);
        });
    }

    @Test
    void callerThatArrivesAsThePermitIsReleasedGetsIt() throws Exception {
        explore(100, model -> {
            Limiter limiter = model.limiter(1);
            Limiter.Permit held = model.withoutPreemption(limiter::acquire);
            model.fork(held::release);
            limiter.call(() -> 1);
        });
    }

    @Test
    void waiterThatIsInterruptedAsItGetsThePermitPassesItOn() throws Exception {
        explore(200, model -> {
            Limiter limiter = model.limiter(1);
            Limiter.Permit held = model.withoutPreemption(limiter::acquire);
            Thread first = model.untilParked(() -> model.fork(() -> {
                try {
                    limiter.call(() -> 1);
                } catch (InterruptedException expected) {
                    // It may lose either way.
                }
            }));
            first.interrupt();
            held.release();
            limiter.call(() -> 2);
        });
    }
}
