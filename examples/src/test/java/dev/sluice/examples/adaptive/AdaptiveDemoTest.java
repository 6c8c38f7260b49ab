package dev.sluice.examples.adaptive;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdaptiveDemoTest {

    private static final String ROW = " *[0-9.]+s +[0-9,]+ +[0-9,]+ +[0-9.]+x +[1-9][0-9]* #+";

    @Test
    void showsTheLimitInEveryPhaseAndLittleElse() throws InterruptedException {
        List<String> output = new ArrayList<>();

        AdaptiveDemo.run(Duration.ofMillis(70), output::add);

        for (Phase phase : AdaptiveDemo.PHASES) {
            int heading = output.indexOf("\n" + phase.description());
            assertTrue(heading >= 0, output::toString);
            output.subList(heading + 1, heading + 1 + AdaptiveDemo.ROWS_PER_PHASE)
                    .forEach(row -> assertTrue(row.matches(ROW), row));
        }
        assertTrue(output.get(output.size() - 1).startsWith("In all, "), output::toString);
        assertTrue(String.join("\n", output).lines().count() <= 40, output::toString);
    }

    @Test
    void theLoadOutlastsItsFirstBacklogAndClosesItsPool() {
        Pool pool = Sluice.builder("test").threads(2).build();

        try (Load load = new Load(pool, new Phase("instant", 0, 2, 1))) {
            load.start();
            await().atMost(Duration.ofMinutes(1)).until(() -> load.finished() > 2 * Load.BACKLOG);
        }

        assertTrue(pool.isTerminated());
        assertEquals(0, pool.stats().failed());
    }
}
