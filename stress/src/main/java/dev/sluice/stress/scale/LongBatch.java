package dev.sluice.stress.scale;

import static com.google.common.base.Verify.verify;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.TaskGroup;
import dev.sluice.stress.Heap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.LongAdder;

/** Runs one task group that is far too long for its heap to keep anything of each task. */
public final class LongBatch {
    private static final long TASKS = 50_000_000;

    private LongBatch() {}

    /** A heap's limit is fixed when its JVM starts, so this check has a JVM of its own. */
    static void runInSmallHeap() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        int status = new ProcessBuilder(
                        java,
                        "-Xmx64m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        LongBatch.class.getName())
                .inheritIO()
                .start()
                .waitFor();
        verify(status == 0, "the long task group ended with status %s", status);
    }

    /** Takes no arguments. */
    public static void main(String[] args) throws InterruptedException, ExecutionException {
        LongAdder sum = new LongAdder();
        long start = System.nanoTime();
        try (Pool pool = Sluice.builder("long-batch").build();
                TaskGroup group = pool.group(1_024)) {
            for (long i = 1; i <= TASKS; i++) {
                long number = i;
                group.fork(() -> sum.add(number));
            }
            group.join();
            double seconds = (System.nanoTime() - start) / 1e9;
            verify(sum.sum() == TASKS * (TASKS + 1) / 2, "some tasks did not run exactly once: %s", pool.stats());
            System.out.printf(
                    Locale.ROOT,
                    "%nOne group ran %,d tasks in %.1f s, in a heap of %.0f MB; %.1f MB are in use with it still open%n",
                    TASKS,
                    seconds,
                    Runtime.getRuntime().maxMemory() / Heap.MEGABYTE,
                    Heap.live() / Heap.MEGABYTE);
        }
    }
}
