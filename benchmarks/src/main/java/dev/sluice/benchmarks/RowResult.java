package dev.sluice.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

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
        return row.merit(score(row.sluice())) / row.merit(score(peer));
    }

    Contender bestPeer() {
        return Collections.min(
                row.peers().stream().filter(scores::containsKey).toList(), Comparator.comparingDouble(this::ratioTo));
    }

    int jvms() {
        return requireNonNull(scores.get(row.sluice())).size();
    }

    double ratio() {
        return ratioTo(bestPeer());
    }

    /** A target of parity allows 3% of noise. */
    boolean meetsTarget() {
        return ratio() >= (row.target() == 1 ? 0.97 : row.target());
    }
}
