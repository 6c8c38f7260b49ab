package dev.sluice.examples.adaptive;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Gives a fixed and an adaptive pool the same changing work, and shows the adaptive limit following it. */
public final class AdaptiveDemo {

    static final int FIXED_THREADS = 50;
    static final int ROWS_PER_PHASE = 7;

    /** The fixed pool is too small for the first, too large for the second, and just right for the third. */
    static final List<Phase> PHASES = List.of(
            new Phase("A remote service: 40 ms a call, up to 400 at once", 40, 400, 1),
            new Phase("A database: 4 ms a call, but it thrashes above 10 at once", 4, 10, 1.6),
            new Phase("A cache: 10 ms a call, up to " + FIXED_THREADS + " at once", 10, FIXED_THREADS, 1));

    private static final Duration PHASE_LENGTH = Duration.ofSeconds(5);

    private AdaptiveDemo() {}

    public static void main(String[] args) throws InterruptedException {
        run(PHASE_LENGTH, System.out::println);
    }

    static void run(Duration phaseLength, Consumer<String> out) throws InterruptedException {
        Pool fixedPool = Sluice.builder("fixed").threads(FIXED_THREADS).build();
        Pool adaptivePool = Sluice.builder("adaptive").adaptive().build();

        try (Load fixed = new Load(fixedPool, PHASES.get(0));
                Load adaptive = new Load(adaptivePool, PHASES.get(0))) {
            out.accept("Two pools call a simulated dependency that changes. One has " + FIXED_THREADS
                    + " threads, and the other is adaptive().\n");
            out.accept("        tasks a second");
            out.accept("  time   fixed  adaptive   ratio  adaptive limit");
            long start = System.nanoTime();
            fixed.start();
            adaptive.start();
            for (Phase phase : PHASES) {
                out.accept("\n" + phase.description());
                fixed.enter(phase);
                adaptive.enter(phase);
                for (int row = 0; row < ROWS_PER_PHASE; row++) {
                    out.accept(watch(fixed, adaptive, phaseLength.dividedBy(ROWS_PER_PHASE), start));
                }
            }
            out.accept("\nThe limit's last move: " + adaptivePool.stats().limitReason());
            out.accept(String.format(
                    Locale.ROOT,
                    "In all, the fixed pool finished %,d tasks, and the adaptive pool %,d.",
                    fixed.finished(),
                    adaptive.finished()));
        }
    }

    private static String watch(Load fixed, Load adaptive, Duration length, long start) throws InterruptedException {
        long from = System.nanoTime();
        long fixedBefore = fixed.finished();
        long adaptiveBefore = adaptive.finished();
        Thread.sleep(length.toMillis());
        long now = System.nanoTime();
        double fixedRate = (fixed.finished() - fixedBefore) * 1e9 / (now - from);
        double adaptiveRate = (adaptive.finished() - adaptiveBefore) * 1e9 / (now - from);
        int limit = adaptive.limit();
        return String.format(
                Locale.ROOT,
                "%5.1fs %,7.0f %,9.0f %6.1fx %5d %s",
                (now - start) / 1e9,
                fixedRate,
                adaptiveRate,
                adaptiveRate / Math.max(1, fixedRate),
                limit,
                "#".repeat((int) Math.sqrt(limit))); // A root, so that both 4 and 1,000 show in a line.
    }
}
