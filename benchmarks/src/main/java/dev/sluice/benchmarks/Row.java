package dev.sluice.benchmarks;

import java.util.List;

/**
 * One line of the results: a workload at one size, and who runs it.
 *
 * @param benchmark the class and method
 * @param target the ratio to the best peer that Sluice aims for
 * @param headline whether it is in the chart, and is also run on a pinned and a crowded machine
 */
record Row(
        String label,
        String benchmark,
        int submitters,
        int workers,
        int tasks,
        int setting,
        Contender sluice,
        List<Contender> peers,
        double target,
        boolean headline) {

    static final double NO_TARGET = 0;

    /** Whether the score is microseconds, where less is better, and not tasks a second. */
    boolean isCost() {
        return benchmark.startsWith("Paced.") || benchmark.contains(".p99");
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

    Row against(Contender... others) {
        return new Row(
                label, benchmark, submitters, workers, tasks, setting, sluice, List.of(others), target, headline);
    }

    Row as(Contender face) {
        return new Row(label, benchmark, submitters, workers, tasks, setting, face, peers, target, headline);
    }

    Row aimingAt(double ratio) {
        return new Row(label, benchmark, submitters, workers, tasks, setting, sluice, peers, ratio, headline);
    }

    Row asHeadline() {
        return new Row(label, benchmark, submitters, workers, tasks, setting, sluice, peers, target, true);
    }
}
