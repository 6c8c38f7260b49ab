package dev.sluice.stress.faults;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.sluice.stress.Reports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plays cases of one kind in child JVMs, and goes on in a new JVM after each failure. */
final class Run {

    private final Kind kind;
    private final Iterator<Case> cases;
    private final Duration patience;
    private final Duration timeLimit;
    private final long start = System.nanoTime();
    private final Multiset<Outcome> outcomes = EnumMultiset.create(Outcome.class);
    private final Set<String> failedSites = new HashSet<>();
    private final List<String> failures = new ArrayList<>();
    private int skipped;

    Run(Kind kind, Iterator<Case> cases, Duration patience, Duration timeLimit) {
        this.kind = kind;
        this.cases = cases;
        this.patience = patience;
        this.timeLimit = timeLimit;
    }

    /** Returns a line for each failure. */
    List<String> play(int jobs) {
        Stream.generate(() -> CompletableFuture.runAsync(this::work, job -> new Thread(job).start()))
                .limit(jobs)
                .toList()
                .forEach(CompletableFuture::join);
        System.out.printf(
                Locale.ROOT,
                "%s: %,d recovered, %,d missed their site, %,d failed, %,d skipped at a site that had failed, in %d s%n",
                Case.lower(kind),
                outcomes.count(Outcome.RECOVERED),
                outcomes.count(Outcome.NOT_REACHED),
                outcomes.count(Outcome.FAILED),
                skipped,
                elapsed().toSeconds());
        if (failures.isEmpty() && !outcomes.contains(Outcome.RECOVERED)) {
            failures.add(Case.lower(kind) + ": no episode met its fault, so nothing was checked");
        }
        return failures;
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private void work() {
        Map<Jvm, ChildJvm> children = new EnumMap<>(Jvm.class);
        try {
            for (Case next = next(); next != null; next = next()) {
                ChildJvm child = children.get(next.jvm());
                if (child == null) {
                    child = new ChildJvm(kind, next.jvm(), patience);
                    children.put(next.jvm(), child);
                }
                ChildJvm.Reply reply = child.ask(next.toString());
                if (reply.outcome() == Outcome.FAILED || next.jvm() == Jvm.COLD) {
                    children.remove(next.jvm());
                    child.close();
                }
                record(next, reply);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            children.values().forEach(ChildJvm::close);
        }
    }

    private synchronized @Nullable Case next() {
        boolean hasResult = outcomes.size() > outcomes.count(Outcome.NOT_REACHED);
        while (cases.hasNext() && (!hasResult || elapsed().compareTo(timeLimit) < 0)) {
            Case next = cases.next();
            if (!failedSites.contains(next.where())) {
                return next;
            }
            skipped++;
        }
        return null;
    }

    private synchronized void record(Case played, ChildJvm.Reply reply) {
        outcomes.add(reply.outcome());
        if (reply.outcome() == Outcome.FAILED) {
            if (kind == Kind.ALLOCATIONS) {
                failedSites.add(played.where());
            }
            failures.add(played + "  " + reply.lines().get(0));
            Reports.publish(
                    "faults",
                    "FAILED: %s%n%s%nTo replay it: -Dfaults.case=%s%n"
                            .formatted(played, String.join("\n", reply.lines()), played));
        }
    }
}
