package dev.sluice.stress.faults;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Locale;

/**
 * All that is needed to play an episode again, written as {@code kind/script/where/number/mode/jvm}.
 *
 * @param where a site, the name of a step, or the seed of a full heap
 * @param number which visit to the site, or the index of the step
 */
record Case(Kind kind, String script, String where, int number, String mode, Jvm jvm) {

    static Case parse(String text) {
        List<String> parts = Splitter.on('/').splitToList(text);
        checkArgument(
                parts.size() == 6,
                "The case is \"%s\", but must be kind/script/where/number/mode/jvm. Copy it from a failure.",
                text);
        return new Case(
                Kind.valueOf(upper(parts.get(0))),
                parts.get(1),
                parts.get(2),
                Integer.parseInt(parts.get(3)),
                parts.get(4),
                Jvm.valueOf(upper(parts.get(5))));
    }

    static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    static String upper(String name) {
        return name.toUpperCase(Locale.ROOT);
    }

    Fault fault() {
        return switch (kind) {
            case ALLOCATIONS -> new InjectedError(where, number, mode.equals("full"));
            case STACK -> new StackOverflow(number, mode.equals("task"));
            case HEAP -> new FullHeap(FullHeap.Filler.valueOf(upper(mode)), number, Long.parseLong(where));
        };
    }

    @Override
    public String toString() {
        return String.join("/", lower(kind), script, where, Integer.toString(number), mode, lower(jvm));
    }
}
