package dev.sluice.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.math.Quantiles;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The results of one row.
 *
 * @param scores for each contender that was measured in full, one per JVM
 * @param trials the short runs that chose among the peers
 */
record RowResult(Row row, Map<Contender, List<Score>> scores, Map<Contender, Score> trials) {

    Score score(Contender contender) {
        return Score.median(requireNonNull(scores.get(contender)));
    }

    /** How many times better Sluice did than {@code peer}. */
    double ratioTo(Contender peer) {
        return row.merit(score(row.sluice)) / row.merit(score(peer));
    }

    /** Like {@link #ratio}, in the first second, and against the finalist that did best then. */
    double firstSecondRatio() {
        double best = row.peers.stream()
                .filter(scores::containsKey)
                .mapToDouble(this::firstSecond)
                .max()
                .orElseThrow();
        return firstSecond(row.sluice) / best;
    }

    private double firstSecond(Contender contender) {
        return Quantiles.median().compute(Lists.transform(requireNonNull(scores.get(contender)), Score::firstSecond));
    }

    /** The lowest and highest ratio to the best peer, of the JVMs that ran in the same round. */
    DoubleSummaryStatistics ratios() {
        return Streams.zip(
                        requireNonNull(scores.get(row.sluice)).stream(),
                        requireNonNull(scores.get(bestPeer())).stream(),
                        (own, peer) -> row.merit(own) / row.merit(peer))
                .collect(Collectors.summarizingDouble(ratio -> ratio));
    }

    Contender bestPeer() {
        return Collections.min(
                row.peers.stream().filter(scores::containsKey).toList(), Comparator.comparingDouble(this::ratioTo));
    }

    double ratio() {
        return ratioTo(bestPeer());
    }

    /** A target of parity allows 3% of noise. */
    boolean meetsTarget() {
        return ratio() >= (row.target == 1 ? 0.97 : row.target);
    }
}
