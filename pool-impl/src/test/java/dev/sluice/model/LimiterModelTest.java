package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;

import dev.sluice.api.Limiter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A limiter leaves nobody waiting beside a free permit. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class LimiterModelTest {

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
