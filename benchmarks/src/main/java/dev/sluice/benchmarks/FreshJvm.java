package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Preconditions;
import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.internal.InternalFutureFailureAccess;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;

/** The time that a new JVM takes from its {@code main} method to its first result from a pool. */
public class FreshJvm extends Workload {

    private static final int JVMS = 5;

    /** What is timed. It prints microseconds. */
    public static final class Program {

        private Program() {}

        public static void main(String[] arguments) throws Exception {
            long start = System.nanoTime();
            ExecutorService pool = arguments[0].equals("SLUICE")
                    ? Sluice.builder("bench").threads(2).build()
                    : Executors.newFixedThreadPool(2);
            int result = pool.submit(() -> 1).get();
            System.out.println(result * (System.nanoTime() - start) / 1_000);
            pool.shutdown();
        }
    }

    @Benchmark
    public void buildAndGet() throws Exception {
        double[] micros = new double[JVMS];
        for (int i = 0; i < JVMS; i++) {
            Process jvm = new ProcessBuilder(
                            Machine.JAVA.toString(), "-cp", classPath(), Program.class.getName(), contender.name())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            String printed = new String(jvm.getInputStream().readAllBytes(), UTF_8);
            checkState(jvm.waitFor() == 0, "the program failed");
            micros[i] = Double.parseDouble(printed);
        }
        Readings.report(Quantiles.median().compute(micros));
    }

    /** Only what a user's program would have, since each entry slows the search for a class. */
    private static String classPath() throws URISyntaxException {
        StringJoiner path = new StringJoiner(File.pathSeparator);
        for (Class<?> member : List.of(
                Program.class, Sluice.class, Pool.class, Preconditions.class, InternalFutureFailureAccess.class)) {
            path.add(Path.of(member.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString());
        }
        return path.toString();
    }
}
