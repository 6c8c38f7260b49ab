package dev.sluice.support;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Lane;
import java.util.function.Predicate;

/** A task that submits itself again, so that its executor is never empty until it is shut down. */
public record Flood(Predicate<Runnable> offer) implements Runnable {

    public static void start(Lane lane) {
        start(lane::tryExecute);
    }

    public static void start(Predicate<Runnable> offer) {
        for (int i = 0; i < 100; i++) {
            assertTrue(offer.test(new Flood(offer)));
        }
    }

    @Override
    public void run() {
        var unused = offer.test(this);
    }
}
