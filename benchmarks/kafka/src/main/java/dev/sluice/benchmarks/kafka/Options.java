package dev.sluice.benchmarks.kafka;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The command line, which the module's README describes. */
record Options(
        String only,
        String contender,
        int threads,
        double seconds,
        int jvms,
        long seed,
        Settings overrides,
        boolean tune,
        boolean publish) {

    private static final ImmutableMap<String, String> DEFAULTS = ImmutableMap.of(
            "only", "", "contender", "", "threads", "64", "seconds", "5", "jvms", "1", "seed", "1", "set", "");

    static Options parse(String[] args) {
        List<String> rest = Lists.newArrayList(args);
        boolean tune = rest.remove("tune");
        boolean publish = rest.remove("publish");
        Map<String, String> values = new HashMap<>(DEFAULTS);
        for (String arg : rest) {
            String[] pair = arg.split("=", 2);
            checkArgument(
                    pair.length == 2 && values.put(pair[0], pair[1]) != null,
                    "%s is not an option. The options are tune, publish and, with their defaults, %s.",
                    arg,
                    DEFAULTS);
        }
        Function<String, String> value = name -> requireNonNull(values.get(name));
        Options options = new Options(
                value.apply("only"),
                value.apply("contender"),
                Integer.parseInt(value.apply("threads")),
                Double.parseDouble(value.apply("seconds")),
                Integer.parseInt(value.apply("jvms")),
                Long.parseLong(value.apply("seed")),
                Settings.parse(value.apply("set")),
                tune,
                publish);
        checkArgument(
                options.threads > 0 && options.seconds > 0 && options.jvms > 0,
                "threads, seconds and jvms must be positive.");
        checkArgument(!(tune && publish), "tune makes no tables to publish. Give one or the other.");
        checkArgument(
                !options.rows().isEmpty(),
                "only and contender match nothing. The rows are %s, and the contenders are %s.",
                Lists.transform(Row.all(), Row::name),
                Stream.of(Contender.values()).map(each -> each.label).toList());
        return options;
    }

    List<Row> rows() {
        return Row.all().stream()
                .filter(row -> matches(row.name(), only) && !entries(row).isEmpty())
                .toList();
    }

    List<Entry> entries(Row row) {
        return Entry.of(row, threads).stream()
                .filter(entry -> matches(entry.name(), contender))
                .filter(entry -> !tune || isTuned(entry, row))
                .toList();
    }

    List<Settings> settings(Entry entry, Row row) {
        return Tuning.candidates(entry.contender(), row).stream()
                .limit(tune ? Long.MAX_VALUE : 1)
                .map(settings -> settings.with(overrides))
                .toList();
    }

    /** Sluice is tuned at one size, and its other sizes use the same settings. */
    private boolean isTuned(Entry entry, Row row) {
        return entry.threads() == threads
                && Tuning.candidates(entry.contender(), row).size() > 1;
    }

    private static boolean matches(String name, String texts) {
        return Splitter.on(',').splitToStream(texts).anyMatch(name::contains);
    }
}
