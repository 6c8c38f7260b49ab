package dev.sluice.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.math.Stats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.IterationResult;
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
    private static final int RETRIES = 1;

    /** How near the leader a peer must come in its short run to be measured in full. */
    private static final double IN_CONTENTION = 1.15;

    private static final int FULL_MILLIS = 1_000;
    private static final int SHORT_MILLIS = 250;

    /** Sluice, and the peers that may be the best, alternate until each has run in every JVM. */
    RowResult measure(Row row) throws RunnerException {
        Map<Contender, Score> trials = new LinkedHashMap<>();
        Set<Contender> finalists = new LinkedHashSet<>(List.of(row.sluice));
        if (row.peers.size() <= 2) {
            finalists.addAll(row.peers);
        } else {
            for (Contender peer : row.peers) {
                trials.put(peer, score(row, peer, SHORT_MILLIS));
            }
            List<Contender> ranked = row.peers.stream()
                    .sorted(Comparator.comparingDouble(peer -> -row.merit(requireNonNull(trials.get(peer)))))
                    .toList();
            double lead = row.merit(requireNonNull(trials.get(ranked.get(0))));
            ranked.stream()
                    .limit(2)
                    .filter(peer -> row.merit(requireNonNull(trials.get(peer))) * IN_CONTENTION >= lead)
                    .forEach(finalists::add);
            if (row.headline) {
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
        int skipped = row.isReading() ? 0 : 1 + warmUps(row);
        RunResult result = new Runner(new OptionsBuilder()
                        .include(RowRunner.class.getPackageName() + "." + row.benchmark + "$")
                        .param("contender", contender.name())
                        .param("submitters", String.valueOf(row.submitters))
                        .param("workers", String.valueOf(row.workers))
                        .param("tasks", String.valueOf(row.tasks))
                        .param("setting", String.valueOf(row.setting))
                        .threads(row.submitters)
                        .operationsPerInvocation(row.tasks)
                        .mode(row.isReading() ? Mode.SingleShotTime : Mode.Throughput)
                        .timeUnit(SECONDS)
                        // One call, so that the set-up is not part of the first second. The real warm-up is measured
                        // and skipped.
                        .warmupIterations(1)
                        .warmupTime(TimeValue.milliseconds(1))
                        .measurementIterations(skipped + machine.measurements)
                        .measurementTime(TimeValue.milliseconds(millis))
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
        List<IterationResult> all = List.copyOf(result.getAggregatedResult().getIterationResults());
        List<IterationResult> steady = all.subList(skipped, all.size());
        return new Score(
                row.isReading() ? mean(steady, Readings.READING) : mean(steady, IterationResult::getPrimaryResult),
                all.get(0).getPrimaryResult().getScore(),
                mean(steady, Readings.CORES),
                mean(steady, "gc.alloc.rate.norm"),
                mean(steady, Readings.STOLEN));
    }

    /** Among many busy submitters, the compiler gets only its share of a processor. */
    private int warmUps(Row row) {
        return machine.warmUps + row.submitters / 5 + row.extraWarmUp;
    }

    private static double mean(List<IterationResult> iterations, String secondary) {
        return mean(
                iterations,
                iteration -> requireNonNull(iteration.getSecondaryResults().get(secondary)));
    }

    private static double mean(List<IterationResult> iterations, Function<IterationResult, Result<?>> figure) {
        return Stats.meanOf(
                iterations.stream().map(figure).map(Result::getScore).toList());
    }
}
