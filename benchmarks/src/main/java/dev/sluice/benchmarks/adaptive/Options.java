package dev.sluice.benchmarks.adaptive;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * What the command line asks for.
 *
 * @param reuseSweeps whether a saved sweep will do, which is never so for a run of all contenders
 */
record Options(
        long seed,
        List<PhaseKind> phases,
        List<Contender> contenders,
        boolean maxWait,
        boolean tenants,
        boolean reuseSweeps,
        boolean trace,
        Path folder) {

    private static final String USAGE = """
            Options, in any order:
              seed=N        draws the order and the parameters of the phases; by default, 1
              only=NAMES    these contenders, with a saved sweep if there is one; or maxwait, tenants or sweep
              phases=NAMES  these phases, in this order
              trace         print Sluice's limit, throughput and reason every 100 ms
              out=FOLDER    where to write; by default, benchmarks/target/results
            """;

    static Options parse(String... options) {
        long seed = 1;
        Set<String> only = new LinkedHashSet<>();
        Set<String> phases = new LinkedHashSet<>();
        boolean trace = false;
        Path folder = Path.of("benchmarks", "target", "results");
        for (String option : options) {
            String value = option.substring(option.indexOf('=') + 1);
            if (option.matches("seed=[0-9]{1,15}")) {
                seed = Long.parseLong(value);
            } else if (option.startsWith("only=")) {
                Splitter.on(',').split(value).forEach(only::add);
            } else if (option.startsWith("phases=")) {
                Splitter.on(',').split(value).forEach(phases::add);
            } else if (option.equals("trace")) {
                trace = true;
            } else {
                checkArgument(option.startsWith("out="), "\"%s\" is not an option. %s", option, USAGE);
                folder = Path.of(value);
            }
        }

        List<PhaseKind> kinds =
                phases.isEmpty() ? Scenario.order(seed) : find(phases, PhaseKind.values(), PhaseKind::id);
        if (only.isEmpty()) {
            List<Contender> all = Arrays.stream(Contender.values())
                    .filter(Contender::runsOnThisJdk)
                    .toList();
            return new Options(seed, kinds, all, phases.isEmpty(), false, false, trace, folder);
        }
        boolean maxWait = only.remove("maxwait");
        boolean tenants = only.remove("tenants");
        boolean sweep = only.remove("sweep");
        List<Contender> contenders = find(only, Contender.values(), Contender::id);
        contenders.forEach(one -> checkArgument(one.runsOnThisJdk(), "%s needs JDK 21 or later.", one.id()));
        return new Options(
                seed,
                sweep || !contenders.isEmpty() ? kinds : List.of(),
                contenders,
                maxWait,
                tenants,
                !sweep,
                trace,
                folder);
    }

    private static <T> List<T> find(Set<String> names, T[] values, Function<T, String> id) {
        Map<String, T> byId = Maps.uniqueIndex(Arrays.asList(values), id::apply);
        List<T> found = new ArrayList<>();
        for (String name : names) {
            T value = byId.get(name);
            checkArgument(value != null, "\"%s\" is none of %s. %s", name, byId.keySet(), USAGE);
            found.add(value);
        }
        return found;
    }
}
