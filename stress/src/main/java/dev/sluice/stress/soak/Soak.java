package dev.sluice.stress.soak;

import dev.sluice.api.Ending;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.stress.Heap;
import dev.sluice.stress.Options;
import dev.sluice.stress.Reports;
import dev.sluice.stress.faults.Faults;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The chaos soak: plays rounds, each on a fresh pool, until it has run for long enough. A <em>short round</em> has
 * tiny queues and every kind of task; a <em>flood</em> is millions of mostly plain tasks. A seed fixes the
 * choices, but not how threads interleave, so a replay repeats its round many times. Episodes of {@link Faults}
 * follow the rounds.
 *
 * <p>The options are system properties, listed in this module's README.
 */
public final class Soak {
    private static final Options OPTIONS = new Options("soak");
    private static final Duration REPORT_EVERY = Duration.ofSeconds(10);

    /** What classes and caches that load on first use may add. Keeping one reference per task of a flood adds more. */
    private static final long HEAP_ALLOWANCE = 4 << 20;

    /** Held here, since the priority of a logger that nobody holds is forgotten. */
    private static final Logger POOL_LOG = Logger.getLogger("dev.sluice");

    private static final Logger DUMP_LOG = Logger.getLogger("dev.sluice.dump");

    private final long tasksWanted = OPTIONS.positive("tasks", 0);
    private final long roundsWanted = OPTIONS.positive("rounds", 0);
    private final long nanosWanted = TimeUnit.SECONDS.toNanos(OPTIONS.positive("seconds", 30));
    private final long floodPercent = OPTIONS.natural("floodPercent", roundsWanted > 0 ? 0 : tasksWanted > 0 ? 85 : 20);
    private final long faultPercent = OPTIONS.natural("faultPercent", 20);
    private final long seed = OPTIONS.seed("seed", new SplittableRandom().nextLong());
    private final long replayed = OPTIONS.seed("round", 0);
    private final Watchdog watchdog = new Watchdog(Duration.ofSeconds(OPTIONS.positive("hangSeconds", 60)));
    private final long heapAtStart = Heap.live();
    private final long start = System.nanoTime();

    private final Map<Ending, Long> endings = new TreeMap<>();
    private final Map<Plan.Feature, Long> roundsWith = new TreeMap<>();
    private long tasks;
    private long shortRounds;
    private long floods;
    private long floodNanos;

    /** Kept while the heap is measured, so that anything that a pool holds on to for each task is seen. */
    @SuppressWarnings("UnusedVariable")
    private @Nullable Pool lastFlooded;

    private Soak() {}

    /** Exits with 1 at the first failure. */
    public static void main(String[] args) throws InterruptedException, IOException {
        POOL_LOG.setLevel(Level.OFF); // Thread factories fail here on purpose, thousands of times.
        DUMP_LOG.setLevel(Level.OFF);
        System.exit(new Soak().run() ? 0 : 1);
    }

    private boolean run() throws InterruptedException, IOException {
        System.out.printf(
                Locale.ROOT,
                "Soak: seed %d, Java %s, %d processors, heap %.1f of %.0f MB%n",
                seed,
                Runtime.version(),
                Runtime.getRuntime().availableProcessors(),
                heapAtStart / Heap.MEGABYTE,
                Runtime.getRuntime().maxMemory() / Heap.MEGABYTE);
        SplittableRandom shortSeeds = new SplittableRandom(seed);
        SplittableRandom floodSeeds = shortSeeds.split();
        long nextReport = REPORT_EVERY.toNanos();
        while (wantsMore()) {
            if (elapsed() >= nextReport) {
                nextReport = elapsed() + REPORT_EVERY.toNanos();
                if (!reportHeap()) {
                    return false;
                }
            }
            boolean floodIsDue = floodNanos * 100 < elapsed() * floodPercent;
            long drawn = floodIsDue ? floodSeeds.nextLong() | 1 : shortSeeds.nextLong() & ~1L;
            if (!play(Plan.draw(replayed != 0 ? replayed : drawn))) {
                return false;
            }
        }
        if (!reportHeap()) {
            return false;
        }
        System.out.println("Rounds with: " + roundsWith);
        System.out.println("Passed: " + endings);
        return faultPercent == 0
                || replayed != 0
                || Faults.check(seed, Duration.ofNanos(elapsed() / 100 * faultPercent));
    }

    private boolean wantsMore() {
        if (roundsWanted > 0) {
            return shortRounds + floods < roundsWanted;
        }
        return tasksWanted > 0 ? tasks < tasksWanted : elapsed() < nanosWanted;
    }

    private boolean play(Plan plan) throws InterruptedException {
        long before = elapsed();
        Pool ended = watchdog.play(plan);
        if (ended == null) {
            return false;
        }
        PoolStats stats = ended.stats();
        tasks += stats.submitted();
        stats.endings().forEach((ending, count) -> endings.merge(ending, count, Long::sum));
        plan.features().forEach(feature -> roundsWith.merge(feature, 1L, Long::sum));
        if (plan.flood()) {
            floods++;
            floodNanos += elapsed() - before;
            lastFlooded = ended;
        } else {
            shortRounds++;
        }
        return true;
    }

    /** Returns false if the heap has grown. */
    private boolean reportHeap() {
        long heap = Heap.live();
        System.out.printf(
                Locale.ROOT,
                "%4.0f s  %,14d tasks  %5.2f M/s  %,7d short rounds  %,5d floods  heap after GC %.1f MB%n",
                elapsed() / 1e9,
                tasks,
                tasks * 1e3 / elapsed(),
                shortRounds,
                floods,
                heap / Heap.MEGABYTE);
        boolean flat = heap <= heapAtStart + HEAP_ALLOWANCE;
        if (!flat) {
            Reports.publish(
                    "soak",
                    "FAILED: the heap has grown by more than %d MB, with seed %d"
                            .formatted(HEAP_ALLOWANCE >> 20, seed));
        }
        return flat;
    }

    private long elapsed() {
        return System.nanoTime() - start;
    }
}
