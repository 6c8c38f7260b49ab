package dev.sluice.benchmarks;

import java.util.Comparator;
import java.util.List;

/**
 * What one JVM measured.
 *
 * @param value tasks a second or, for a {@linkplain Row#isCost cost}, microseconds
 * @param firstSecond tasks a second in the first second that the workload ran
 * @param cores how many processors it kept busy
 * @param bytes allocated per task, by all threads
 * @param stolen how many processors' worth of time a hypervisor gave to other machines
 */
record Score(double value, double firstSecond, double cores, double bytes, double stolen) {

    static Score median(List<Score> scores) {
        return scores.stream()
                .sorted(Comparator.comparingDouble(Score::value))
                .toList()
                .get(scores.size() / 2);
    }
}
