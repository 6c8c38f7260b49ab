package dev.sluice.stress.faults;

import dev.sluice.stress.QueueKind;
import dev.sluice.stress.faults.FullHeap.Filler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** Draws the cases of each kind, in an order in which any prefix is a fair sample. */
final class Cases {

    private static final int COLD_ODDS = 25;
    private static final int TASK_FILLER_ODDS = 8;

    private static final Set<QueueKind> USE_CONDITIONS =
            EnumSet.of(QueueKind.ARRAY, QueueKind.LINKED, QueueKind.DEQUE, QueueKind.PRIORITY, QueueKind.DELAY);

    private Cases() {}

    /** Each site at its first visit and at a later one, both alone and with the heap staying full. */
    static List<Case> allocations(List<Case> lastVisits, Random random) {
        List<Case> cases = new ArrayList<>();
        for (Case last : lastVisits) {
            for (String mode : List.of("once", "full")) {
                cases.add(new Case(Kind.ALLOCATIONS, last.script(), last.where(), 1, mode, Jvm.WARM));
                if (last.number() > 1) {
                    int visit = 2 + random.nextInt(last.number() - 1);
                    cases.add(new Case(Kind.ALLOCATIONS, last.script(), last.where(), visit, mode, Jvm.WARM));
                }
            }
        }
        Collections.shuffle(cases, random);
        return cases;
    }

    /** Each call of each script, from outside and from a task. A JVM is costly, so each sort of step is cold once. */
    static List<Case> stack(List<Script> scripts, Random random) {
        List<Case> cases = new ArrayList<>();
        Set<Step> seen = EnumSet.noneOf(Step.class);
        for (Script script : scripts) {
            for (int i = 0; i < script.steps().size(); i++) {
                Step step = script.steps().get(i);
                if (step.role == Step.Role.OWN && step != Step.RUN_HERE) {
                    continue;
                }
                List<Jvm> jvms = seen.add(step)
                        ? List.of(Jvm.COLD, Jvm.INTERPRETED, Jvm.COMPILED)
                        : List.of(Jvm.INTERPRETED, Jvm.COMPILED);
                for (Jvm jvm : jvms) {
                    cases.add(new Case(Kind.STACK, script.name(), step.name(), i, "outside", jvm));
                    cases.add(new Case(Kind.STACK, script.name(), step.name(), i, "task", jvm));
                }
            }
        }
        Collections.shuffle(cases, random);
        return cases;
    }

    /** Endless. It opens with a task that fills the heap beside submits and timers, and one that dies of it. */
    static Stream<Case> heap(List<Script> wanted, Random random) {
        List<Script> scripts =
                wanted.stream().filter(Cases::jdkSurvivesFullHeap).toList();
        if (scripts.isEmpty()) {
            return Stream.empty();
        }
        Stream<Case> opening = Stream.of(
                        heap("plain", 4, Filler.TASK, Jvm.WARM, random),
                        heap("timers", 8, Filler.TASK, Jvm.WARM, random),
                        heap("queue-sluice", 4, Filler.DYING_TASK, Jvm.WARM, random),
                        heap("queue-linked", 4, Filler.DYING_TASK, Jvm.WARM, random))
                .filter(opener -> scripts.contains(Script.named(opener.script())));
        return Stream.concat(opening, Stream.generate(() -> {
            Script script = scripts.get(random.nextInt(scripts.size()));
            Filler filler = random.nextInt(TASK_FILLER_ODDS) > 0
                    ? Filler.CALLER
                    : random.nextBoolean() ? Filler.TASK : Filler.DYING_TASK;
            Jvm jvm = random.nextInt(COLD_ODDS) == 0 ? Jvm.COLD : Jvm.WARM;
            return heap(script.name(), random.nextInt(script.steps().size()), filler, jvm, random);
        }));
    }

    /** Both faults show with no pool at all, and are limits of guarantee 8. */
    private static boolean jdkSurvivesFullHeap(Script script) {
        // A virtual thread that starts, parks or yields on a full heap may never run again.
        boolean losesThread = script.shape().has(Shape.Trait.VIRTUAL_THREADS);
        // A lock's first signal allocates. On Java 17, a taker that is signalled on a full heap never returns.
        boolean losesTaker = Runtime.version().feature() == 17
                && USE_CONDITIONS.contains(script.shape().queue());
        return !losesThread && !losesTaker;
    }

    private static Case heap(String script, int step, Filler filler, Jvm jvm, Random random) {
        return new Case(Kind.HEAP, script, Integer.toString(random.nextInt(1_000_000)), step, Case.lower(filler), jvm);
    }
}
