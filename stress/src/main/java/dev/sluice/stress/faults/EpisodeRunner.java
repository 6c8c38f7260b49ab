package dev.sluice.stress.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The program of a {@link ChildJvm} JVM. For each line of its input, which is a case or the name of a script to survey, it
 * prints any report and then an {@link Outcome}.
 */
public final class EpisodeRunner {

    /** Held here, since the level of a logger that nobody holds is forgotten. */
    private static final Logger POOL_LOG = Logger.getLogger("dev.sluice");

    /** A rehearsal loads and compiles the code, which takes longer than an episode may. */
    private static final Duration REHEARSAL_PATIENCE = Duration.ofSeconds(30);

    private final Set<String> rehearsed = new HashSet<>();
    private final Duration patience;

    private EpisodeRunner(Duration patience) {
        this.patience = patience;
    }

    /** Takes the kind, and how many milliseconds make a hang. */
    public static void main(String[] args) {
        try {
            Class<?> runner = Kind.valueOf(args[0]) == Kind.ALLOCATIONS
                    ? new InstrumentingLoader().loadClass(EpisodeRunner.class.getName())
                    : EpisodeRunner.class;
            runner.getMethod("serve", long.class).invoke(null, Long.parseLong(args[1]));
        } catch (Throwable e) {
            System.out.print(Throwables.getStackTraceAsString(e));
        } finally {
            Runtime.getRuntime().halt(0); // A dead pool's threads would keep the JVM alive.
        }
    }

    /** Plays until the input ends. It is public so that it can be called across class loaders. */
    public static void serve(long hangMillis) throws IOException {
        POOL_LOG.setLevel(Level.OFF);
        EpisodeRunner runner = new EpisodeRunner(Duration.ofMillis(hangMillis));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            System.out.println(line.contains("/") ? runner.play(Case.parse(line)) : runner.survey(Script.named(line)));
        }
    }

    private Outcome play(Case played) {
        Script script = Script.named(played.script());
        if (!rehearse(script, played.jvm())) {
            return Outcome.FAILED;
        }
        Fault fault = played.fault();
        Optional<String> report = new Episode(script, fault).play(patience);
        report.ifPresent(System.out::println);
        return report.isPresent() ? Outcome.FAILED : fault.struck() ? Outcome.RECOVERED : Outcome.NOT_REACHED;
    }

    private boolean rehearse(Script script, Jvm jvm) {
        int rehearsals = rehearsed.add(script.name()) ? jvm.rehearsals : 0;
        for (int i = 0; i < rehearsals; i++) {
            if (!passesUnharmed(script, Fault.NONE)) {
                return false;
            }
        }
        return true;
    }

    private static boolean passesUnharmed(Script script, Fault harmless) {
        Optional<String> report = new Episode(script, harmless).play(REHEARSAL_PATIENCE);
        report.ifPresent(text -> System.out.println("with no fault at all, " + text));
        return report.isEmpty();
    }

    /** Prints a case for the last visit to each site that the script reaches. */
    private Outcome survey(Script script) {
        Multiset<String> visits = ConcurrentHashMultiset.create();
        Fault counter = new Fault() {
            @Override
            public void begin(Fixture fixture) {
                Sites.listen(visits::add);
            }

            @Override
            public void end() {
                Sites.stopListening();
            }

            @Override
            public boolean struck() {
                return false;
            }
        };
        if (!rehearse(script, Jvm.WARM) || !passesUnharmed(script, counter)) {
            return Outcome.FAILED;
        }
        for (String site : new TreeSet<>(visits.elementSet())) {
            System.out.println(new Case(Kind.ALLOCATIONS, script.name(), site, visits.count(site), "once", Jvm.WARM));
        }
        return Outcome.RECOVERED;
    }
}
