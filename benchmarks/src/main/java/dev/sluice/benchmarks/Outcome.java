package dev.sluice.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The scores of one row: for each contender, one per JVM. */
record Outcome(Row row, Map<Contender, List<Score>> scores) {

    Score score(Contender contender) {
        return Score.median(requireNonNull(scores.get(contender)));
    }

    /** How many times better Sluice did than {@code peer}. */
    double ratioTo(Contender peer) {
        double ratio = score(row.sluice()).value() / score(peer).value();
        return row.isCost() ? 1 / ratio : ratio;
    }

    Contender bestPeer() {
        return Collections.min(row.peers(), Comparator.comparingDouble(this::ratioTo));
    }

    double ratio() {
        return ratioTo(bestPeer());
    }

    /** A target of parity allows 3% of noise. */
    boolean meetsTarget() {
        return ratio() >= (row.target() == 1 ? 0.97 : row.target());
    }
}
