package dev.sluice.benchmarks.service;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The command line, which the module's README describes. */
record Options(
        List<Contender> contenders,
        List<Integer> pools,
        List<Double> loads,
        Duration measured,
        Duration warmUp,
        List<String> properties) {

    private static final ImmutableMap<String, String> DEFAULTS = ImmutableMap.<String, String>builder()
            .put("only", "tomcat,virtual,sluice,sluice-virtual")
            .put("connections", "10,200")
            .put("load", "0.5,2,5")
            .put("seconds", "6")
            .put("warm-up", "32")
            .put("set", "")
            .buildOrThrow();

    static Options parse(String[] args) {
        Map<String, String> values = new HashMap<>(DEFAULTS);
        for (String arg : args) {
            String[] pair = arg.split("=", 2);
            checkArgument(
                    pair.length == 2 && values.put(pair[0], pair[1]) != null,
                    "%s is not an option. The options and their defaults are %s.",
                    arg,
                    DEFAULTS);
        }
        Options options = new Options(
                list(values, "only", Contender::named),
                list(values, "connections", Integer::valueOf),
                list(values, "load", Double::valueOf),
                Duration.ofSeconds(Integer.parseInt(values.get("seconds"))),
                Duration.ofSeconds(Integer.parseInt(values.get("warm-up"))),
                list(values, "set", Function.identity()));
        checkArgument(
                options.loads.stream().allMatch(load -> load > 0) && options.measured.toSeconds() > 0,
                "load and seconds must be positive.");
        // Boot ignores its property on an older JVM, and the table would show platform threads as virtual ones.
        checkArgument(
                Runtime.version().feature() >= 21 || options.contenders.stream().noneMatch(Contender::isVirtual),
                "Virtual threads need Java 21. Set JAVA_HOME to a newer JDK, or give only=tomcat,sluice.");
        return options;
    }

    private static <T> List<T> list(Map<String, String> values, String name, Function<String, T> parser) {
        return Splitter.on(',')
                .omitEmptyStrings()
                .splitToStream(values.getOrDefault(name, ""))
                .map(parser)
                .toList();
    }
}
