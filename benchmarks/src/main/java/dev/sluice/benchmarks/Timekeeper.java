package dev.sluice.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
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
record Timekeeper(String launcher, long tokensPerMillisecond, int jvms) {

    /** Every contender runs once. Then Sluice, the JDK's linked queue and whichever peer leads run again, in turn. */
    Outcome measure(Row row) throws RunnerException {
        Outcome outcome = new Outcome(row, new LinkedHashMap<>());
        addScore(outcome, row.sluice(), 1);
        for (Contender peer : row.peers()) {
            addScore(outcome, peer, 1);
        }
        for (int round = 2; round <= jvms; round++) {
            addScore(outcome, row.sluice(), round);
            addScore(outcome, outcome.bestPeer(), round);
            if (row.headline() && row.peers().contains(Contender.JDK_LINKED)) {
                addScore(outcome, Contender.JDK_LINKED, round);
            }
        }
        boolean leadMayHaveChanged = true;
        while (leadMayHaveChanged) {
            leadMayHaveChanged = addScore(outcome, outcome.bestPeer(), jvms);
        }
        return outcome;
    }

    private boolean addScore(Outcome outcome, Contender contender, int unlessItHas) throws RunnerException {
        List<Score> scores = outcome.scores().computeIfAbsent(contender, none -> new ArrayList<>());
        return scores.size() < unlessItHas && scores.add(score(outcome.row(), contender));
    }

    private Score score(Row row, Contender contender) throws RunnerException {
        RunResult result = new Runner(new OptionsBuilder()
                        .include(Timekeeper.class.getPackageName() + "." + row.benchmark() + "$")
                        .param("contender", contender.name())
                        .param("submitters", String.valueOf(row.submitters()))
                        .param("workers", String.valueOf(row.workers()))
                        .param("tasks", String.valueOf(row.tasks()))
                        .param("setting", String.valueOf(row.setting()))
                        .threads(row.submitters())
                        .operationsPerInvocation(row.tasks())
                        .mode(row.isCost() ? Mode.SingleShotTime : Mode.Throughput)
                        .timeUnit(SECONDS)
                        .warmupIterations(1)
                        .warmupTime(TimeValue.milliseconds(700))
                        .measurementIterations(1)
                        .measurementTime(TimeValue.milliseconds(700))
                        .timeout(TimeValue.minutes(1))
                        .forks(1)
                        .jvm(launcher)
                        .jvmArgs(
                                "-Xms512m",
                                "-Xmx512m",
                                "-XX:+AlwaysPreTouch",
                                "-D" + RealWork.TOKENS_PER_MILLISECOND + "=" + tokensPerMillisecond)
                        .addProfiler(Readings.class)
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
        return new Score(
                row.isCost()
                        ? secondary(result, Readings.READING)
                        : result.getPrimaryResult().getScore(),
                secondary(result, Readings.CORES),
                secondary(result, "gc.alloc.rate.norm"));
    }

    private static double secondary(RunResult result, String name) {
        Result<?> reading = result.getSecondaryResults().get(name);
        return reading == null ? Double.NaN : reading.getScore();
    }
}
