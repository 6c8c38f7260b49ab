package dev.sluice.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Measures rows under JMH, a fresh JVM for each score. */
record RowRunner(String launcher, long tokensPerMillisecond, Machine machine, int jvms) {

    private static final double MOST_STOLEN = 0.1;
    private static final int RETRIES = 3;

    /** How near the leader a peer must come in its short run to be measured in full. */
    private static final double IN_CONTENTION = 1.15;

    private static final int FULL_MILLIS = 700;
    private static final int SHORT_MILLIS = 300;
    private static final int FEATURE_WARM_UPS = 3;

    /** Sluice, and the peers that may be the best, alternate until each has run in every JVM. */
    RowResult measure(Row row) throws RunnerException {
        Map<Contender, Score> trials = new LinkedHashMap<>();
        Set<Contender> finalists = new LinkedHashSet<>(List.of(row.sluice()));
        if (row.peers().size() <= 2) {
            finalists.addAll(row.peers());
        } else {
            for (Contender peer : row.peers()) {
                trials.put(peer, score(row, peer, SHORT_MILLIS));
            }
            List<Contender> ranked = row.peers().stream()
                    .sorted(Comparator.comparingDouble(peer -> -row.merit(requireNonNull(trials.get(peer)))))
                    .toList();
            double lead = row.merit(requireNonNull(trials.get(ranked.get(0))));
            ranked.stream()
                    .limit(2)
                    .filter(peer -> row.merit(requireNonNull(trials.get(peer))) * IN_CONTENTION >= lead)
                    .forEach(finalists::add);
            if (row.headline()) {
                finalists.add(Contender.JDK_LINKED);
            }
        }
        Map<Contender, List<Score>> scores = new LinkedHashMap<>();
        for (int round = 0; round < jvms; round++) {
            for (Contender finalist : finalists) {
                scores.computeIfAbsent(finalist, none -> new ArrayList<>()).add(undisturbedScore(row, finalist));
            }
        }
        return new RowResult(row, scores, trials);
    }

    /** On a shared host, a run from which the hypervisor took time says little about the pool. */
    private Score undisturbedScore(Row row, Contender contender) throws RunnerException {
        Score score = score(row, contender, FULL_MILLIS);
        for (int retries = 0; score.stolen() > MOST_STOLEN && retries < RETRIES; retries++) {
            Score another = score(row, contender, FULL_MILLIS);
            score = another.stolen() < score.stolen() ? another : score;
        }
        return score;
    }

    private Score score(Row row, Contender contender, int millis) throws RunnerException {
        RunResult result = new Runner(new OptionsBuilder()
                        .include(RowRunner.class.getPackageName() + "." + row.benchmark() + "$")
                        .param("contender", contender.name())
                        .param("submitters", String.valueOf(row.submitters()))
                        .param("workers", String.valueOf(row.workers()))
                        .param("tasks", String.valueOf(row.tasks()))
                        .param("setting", String.valueOf(row.setting()))
                        .threads(row.submitters())
                        .operationsPerInvocation(row.tasks())
                        .mode(row.isReading() ? Mode.SingleShotTime : Mode.Throughput)
                        .timeUnit(SECONDS)
                        .warmupIterations(millis == SHORT_MILLIS && row.isReading() ? 1 : warmUps(row))
                        .warmupTime(TimeValue.milliseconds(millis))
                        .measurementIterations(1)
                        .measurementTime(TimeValue.milliseconds((long) millis * machine.measurements))
                        .timeout(TimeValue.minutes(1))
                        .forks(1)
                        .jvm(launcher)
                        .jvmArgs(
                                "-Xms512m",
                                "-Xmx512m",
                                "-XX:+AlwaysPreTouch",
                                "-Djmh.shutdownTimeout=1",
                                "-Djmh.shutdownTimeout.step=1",
                                "-Dorg.jboss.logging.provider=slf4j",
                                "-D" + RealWork.TOKENS_PER_MILLISECOND + "=" + tokensPerMillisecond)
                        .addProfiler(Readings.class)
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
        return new Score(
                row.isReading()
                        ? secondary(result, Readings.READING)
                        : result.getPrimaryResult().getScore(),
                secondary(result, Readings.CORES),
                secondary(result, "gc.alloc.rate.norm"),
                secondary(result, Readings.STOLEN));
    }

    /** Among many busy submitters, the compiler gets only its share of a processor. Lanes and the like give it more to do. */
    private int warmUps(Row row) {
        return machine.warmUps
                + row.submitters() / 3
                + (Plan.FEATURES.contains(row) && !row.isReading() ? FEATURE_WARM_UPS : 0);
    }

    private static double secondary(RunResult result, String name) {
        Result<?> reading = result.getSecondaryResults().get(name);
        return reading == null ? Double.NaN : reading.getScore();
    }
}
