package dev.sluice;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Lane;
import java.util.function.Predicate;

/** A task that submits itself again, so that its executor is never empty until it is shut down. */
record Flood(Predicate<Runnable> offer) implements Runnable {

    static void start(Lane lane) {
        start(lane::tryExecute);
    }

    static void start(Predicate<Runnable> offer) {
        for (int i = 0; i < 100; i++) {
            assertTrue(offer.test(new Flood(offer)));
        }
    }

    @Override
    public void run() {
        var unused = offer.test(this);
    }
}
