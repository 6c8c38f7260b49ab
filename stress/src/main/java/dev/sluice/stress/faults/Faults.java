package dev.sluice.stress.faults;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Enums;
import com.google.common.base.Splitter;
import dev.sluice.stress.Options;
import dev.sluice.stress.Reports;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The fault check: plays scripts on fresh pools while memory or stack runs out, and requires that each pool recovers.
 *
 * <p>The options are system properties, listed in this module's README.
 */
public final class Faults {

    private static final Options OPTIONS = new Options("faults");
    private static final Duration UNLIMITED = ChronoUnit.FOREVER.getDuration();
    private static final int HEAP_EPISODES = 1_000;
    private static final int REPLAYS = 10;

    private final Duration patience = Duration.ofMillis(OPTIONS.positive("hangMillis", 20_000));
    private final int jobs = Math.toIntExact(OPTIONS.positive("jobs", 2));
    private final boolean everyCase = OPTIONS.text("episodes", "").equals("all");
    private final long episodes = everyCase ? 0 : OPTIONS.positive("episodes", 0);
    private final Pattern sites = Pattern.compile(OPTIONS.text("sites", ""));
    private final List<Script> scripts = chosenScripts();
    private final List<String> failures = new ArrayList<>();

    private Faults() {}

    /** Exits with 1 if any episode failed. */
    public static void main(String[] args) throws IOException {
        String replayed = OPTIONS.text("case", "");
        boolean passed = replayed.isEmpty()
                ? check(
                        OPTIONS.seed("seed", new Random().nextLong()),
                        Duration.ofSeconds(OPTIONS.positive("seconds", 36)))
                : new Faults().replay(Case.parse(replayed));
        System.exit(passed ? 0 : 1);
    }

    /** Plays episodes of each kind for {@code time} in all, unless an option gives their number. True if all passed. */
    public static boolean check(long seed, Duration time) throws IOException {
        System.out.println("Faults: seed " + seed + ", Java " + Runtime.version());
        Faults faults = new Faults();
        List<Kind> kinds = chosenKinds();
        for (Kind kind : kinds) {
            faults.play(kind, new Random(seed), time.dividedBy(kinds.size()));
        }
        return faults.conclude();
    }

    private boolean replay(Case replayed) {
        int times = episodes > 0 ? Math.toIntExact(episodes) : REPLAYS;
        Run run = new Run(replayed.kind(), Collections.nCopies(times, replayed).iterator(), patience, UNLIMITED);
        failures.addAll(run.play(1));
        return conclude();
    }

    private void play(Kind kind, Random random, Duration time) throws IOException {
        Stream<Case> cases = switch (kind) {
            case ALLOCATIONS -> Cases.allocations(survey(), random).stream();
            case STACK -> Cases.stack(scripts, random).stream().filter(this::isAtChosenSite);
            case HEAP -> Cases.heap(scripts, random).limit(everyCase ? HEAP_EPISODES : Long.MAX_VALUE);
        };
        Stream<Case> chosen = episodes > 0 ? cases.limit(episodes) : cases;
        failures.addAll(
                new Run(kind, chosen.iterator(), patience, everyCase || episodes > 0 ? UNLIMITED : time).play(jobs));
    }

    /** The last visit of each script to each site that it reaches when nothing goes wrong. */
    private List<Case> survey() throws IOException {
        List<Case> visits = new ArrayList<>();
        try (ChildJvm child = new ChildJvm(Kind.ALLOCATIONS, Jvm.WARM, patience)) {
            for (Script script : scripts) {
                ChildJvm.Reply reply = child.ask(script.name());
                if (reply.outcome() == Outcome.FAILED) {
                    Reports.publish("faults", "FAILED: " + String.join("\n", reply.lines()));
                    failures.add(script.name() + "  " + reply.lines().get(0));
                    break;
                }
                reply.lines().stream()
                        .map(Case::parse)
                        .filter(this::isAtChosenSite)
                        .forEach(visits::add);
            }
        }
        long reached = visits.stream().map(Case::where).distinct().count();
        System.out.println("allocations: " + scripts.size() + " scripts reach " + reached + " sites");
        return visits;
    }

    private boolean isAtChosenSite(Case candidate) {
        return sites.matcher(candidate.where()).find();
    }

    private boolean conclude() {
        System.out.println(failures.isEmpty() ? "Every pool recovered." : failures.size() + " failed:");
        failures.stream().sorted().forEach(failure -> System.out.println("  " + failure));
        return failures.isEmpty();
    }

    private static List<Script> chosenScripts() {
        String names = OPTIONS.text("scripts", "");
        return names.isEmpty()
                ? Script.all()
                : Splitter.on(',').splitToStream(names).map(Script::named).toList();
    }

    private static List<Kind> chosenKinds() {
        List<Kind> kinds = new ArrayList<>();
        for (String name : Splitter.on(',').split(OPTIONS.text("kinds", "allocations,stack,heap"))) {
            checkArgument(
                    Enums.getIfPresent(Kind.class, Case.upper(name)).isPresent(),
                    "faults.kinds has \"%s\", but each must be allocations, stack or heap. Put commas between them.",
                    name);
            kinds.add(Kind.valueOf(Case.upper(name)));
        }
        return kinds;
    }
}
