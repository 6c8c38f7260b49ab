package dev.sluice.benchmarks.adaptive;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Table;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What each contender did in each phase, against the best fixed size. The phases are in the order that they ran. */
record Results(
        List<Phase> phases, Map<Phase, Yardstick> yardsticks, Table<Contender, Phase, Measurement> measurements) {

    Set<Contender> contenders() {
        return measurements.rowKeySet();
    }

    Yardstick yardstick(Phase phase) {
        return requireNonNull(yardsticks.get(phase));
    }

    Measurement measurement(Contender contender, Phase phase) {
        return requireNonNull(measurements.get(contender, phase));
    }

    double share(Contender contender, Phase phase) {
        return measurement(contender, phase).throughput() / yardstick(phase).throughput();
    }

    Phase worstPhase(Contender contender) {
        return Collections.min(phases, comparingDouble(phase -> share(contender, phase)));
    }

    double worstShare(Contender contender) {
        return share(contender, worstPhase(contender));
    }

    /** The peer whose worst phase is the least bad. */
    Optional<Contender> bestPeer() {
        return contenders().stream()
                .filter(contender -> contender != Contender.SLUICE)
                .max(comparingDouble(this::worstShare));
    }
}
