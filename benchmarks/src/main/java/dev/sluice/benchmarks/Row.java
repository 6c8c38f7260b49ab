package dev.sluice.benchmarks;

import static dev.sluice.benchmarks.Contender.FORK_JOIN;
import static dev.sluice.benchmarks.Contender.JBOSS;
import static dev.sluice.benchmarks.Contender.JDK_ARRAY;
import static dev.sluice.benchmarks.Contender.JDK_LINKED;
import static dev.sluice.benchmarks.Contender.JDK_TRANSFER;
import static dev.sluice.benchmarks.Contender.JETTY;
import static dev.sluice.benchmarks.Contender.THREADLY;
import static dev.sluice.benchmarks.Contender.TOMCAT;

import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * One line of the results: a workload, its sizes, and who runs it. A size is given as a range, both ends included, and
 * is drawn at once. The draws depend only on the seed and the label.
 */
final class Row {

    static final double NO_TARGET = 0;

    final String label;

    /** The class and method. */
    final String benchmark;

    int submitters = 1;
    int workers = 2;

    /** For each call of the benchmark method. */
    int tasks = 1;

    int setting;
    Contender sluice = Contender.SLUICE;
    List<Contender> peers = List.of(JDK_LINKED, JDK_ARRAY, JDK_TRANSFER, FORK_JOIN, JBOSS, JETTY, TOMCAT, THREADLY);

    /** The ratio to the best peer that Sluice aims for. */
    double target = 2;

    /** Whether it is in the README and the chart. */
    boolean headline;

    /** Whether it is also run on a pinned and a crowded machine. */
    boolean everywhere;

    /** Seconds of warm-up beyond the usual, for a row that gives the compiler more to do. */
    int extraWarmUp;

    private final SplittableRandom random;
    private String settingText = "";

    Row(long seed, String label, String benchmark) {
        this.label = label;
        this.benchmark = benchmark;
        random = new SplittableRandom(seed * 31 + label.hashCode());
    }

    Row submitters(int least, int most) {
        submitters = draw(least, most);
        return this;
    }

    Row workers(int least, int most) {
        workers = draw(least, most);
        return this;
    }

    /** The tasks of all submitters together. */
    Row tasks(int least, int most) {
        tasks = draw(least, most) / submitters;
        return this;
    }

    /** Draws the workload's own setting. {@code unit} says in the results what that counts. */
    Row setting(int least, int most, String unit) {
        setting = draw(least, most);
        settingText = String.format(Locale.ROOT, "; %,d %s", setting, unit);
        return this;
    }

    Row against(Contender... others) {
        peers = List.of(others);
        return this;
    }

    Row as(Contender face) {
        sluice = face;
        return this;
    }

    Row aimingAt(double ratio) {
        target = ratio;
        return this;
    }

    Row asHeadline() {
        headline = true;
        return this;
    }

    Row everywhere() {
        everywhere = true;
        return this;
    }

    Row slowToCompile() {
        extraWarmUp = 1;
        return this;
    }

    private int draw(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    /** What was drawn, as in "4 to 11; 100,000 tasks; 64 places". */
    String sizes() {
        String count = tasks == 1 ? "" : String.format(Locale.ROOT, "; %,d tasks", submitters * tasks);
        return String.format(Locale.ROOT, "%d to %,d%s%s", submitters, workers, count, settingText);
    }

    /** Whether the score is microseconds, where less is better, and not tasks a second. */
    boolean isCost() {
        return benchmark.startsWith("Paced.") || benchmark.startsWith("FreshJvm.");
    }

    /** Whether the workload runs once and reports its own score. */
    boolean isReading() {
        return isCost() || benchmark.startsWith("CallerTimeouts.");
    }

    boolean runsOnThisJdk() {
        return !benchmark.startsWith("Virtual.") || Runtime.version().feature() >= 21;
    }

    /** A figure that is higher for a better score. */
    double merit(Score score) {
        return isCost() ? 1 / score.value() : score.value();
    }
}
