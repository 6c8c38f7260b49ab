package dev.sluice.api.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Setting}s in a map or a line of text. Maps, properties files, JMX and Spring all come through here. */
public final class SettingsParser {

    /** What other pools call these settings. They are not accepted, but lead to the right suggestion. */
    private static final ImmutableMap<String, Setting<?>> FOREIGN_NAMES = ImmutableMap.of(
            "pool-size", Setting.THREADS,
            "core-pool-size", Setting.CORE_THREADS,
            "min-threads", Setting.CORE_THREADS,
            "max-pool-size", Setting.MAX_THREADS,
            "max-size", Setting.MAX_THREADS,
            "limit", Setting.MAX_THREADS,
            "idle-timeout", Setting.KEEP_ALIVE,
            "queue-size", Setting.QUEUE_CAPACITY,
            "rejection-policy", Setting.ON_REJECT,
            "rejected-execution-handler", Setting.ON_REJECT);

    /** Bounds the cost of finding a suggestion. */
    private static final int MAX_COMPARED_LENGTH = 64;

    private SettingsParser() {}

    /** Splits text such as {@code max-threads=40; keep-alive=5s} into names and values. A line break is a semicolon. */
    public static Map<String, String> split(String settings) {
        requireNonNull(settings, "settings is null. Give some, such as \"max-threads=40\".");
        try {
            return Splitter.on(CharMatcher.anyOf(";\r\n"))
                    .trimResults()
                    .omitEmptyStrings()
                    .withKeyValueSeparator(Splitter.on('=').limit(2).trimResults())
                    .split(settings);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "settings is \"" + SettingValue.escape(settings) + "\", but must be name=value pairs with"
                            + " semicolons between them, each name once, such as \"max-threads=40; queue-capacity=500\".",
                    e);
        }
    }

    /** Whether two names differ only in letter case, spaces, hyphens, underscores and dots. */
    public static boolean isSameName(String one, String other) {
        return normalizeName(one).equals(normalizeName(other));
    }

    /** The setting that has this name, in any spelling. */
    public static Optional<Setting<?>> find(String name) {
        return Setting.all().stream()
                .filter(setting -> isSameName(setting.name(), name))
                .findFirst();
    }

    /**
     * The text of each setting in {@code byName}, by its name in {@code names}.
     *
     * @param kind for messages, as in "a lane"; empty for a pool
     */
    static Map<String, SettingValue> resolve(Map<?, ?> byName, List<String> names, String kind) {
        Map<Object, @Nullable Object> entries =
                new LinkedHashMap<>(requireNonNull(byName, "settings is null. Give a map."));
        if (byName instanceof Properties properties) { // Its defaults are not among its entries.
            properties.stringPropertyNames().forEach(name -> entries.putIfAbsent(name, properties.getProperty(name)));
        }
        Map<String, SettingValue> values = new HashMap<>();
        entries.forEach((name, text) -> {
            String typed = String.valueOf(name);
            String known = names.stream()
                    .filter(candidate -> isSameName(candidate, typed))
                    .findFirst()
                    .orElseThrow(() -> unknownName(typed, names, kind));
            String key = SettingValue.escape(CharMatcher.whitespace().trimFrom(typed));
            checkArgument(text != null, "%s is null. Give it a value, or leave it out.", key);
            SettingValue value = new SettingValue(key, text.toString());
            SettingValue other = values.put(known, value);
            if (other != null && !other.text().equals(value.text())) {
                throw new IllegalArgumentException(value.describe() + ", but " + other.describe()
                        + ", and they are one setting. Drop one of them.");
            }
        });
        return values;
    }

    /** The same text for every spelling of a name. */
    public static String normalizeName(String name) {
        return SettingValue.normalize(name.replace('.', '-'));
    }

    private static IllegalArgumentException unknownName(String typed, List<String> names, String kind) {
        String normalized = Ascii.truncate(normalizeName(typed), MAX_COMPARED_LENGTH, "");
        Map<String, Setting<?>> foreign = Maps.filterValues(FOREIGN_NAMES, ours -> names.contains(ours.name()));
        String nearest = Stream.concat(names.stream(), foreign.keySet().stream())
                .min(Comparator.comparingDouble(name -> relativeEditDistance(normalized, normalizeName(name))))
                .orElseThrow();
        Setting<?> ours = foreign.get(nearest);
        String shown = SettingValue.escape(typed);
        boolean isPoolsOwn = find(typed).isPresent() && relativeEditDistance(normalized, normalizeName(nearest)) > 0.5;
        String hint =
                isPoolsOwn ? "Only a pool has it." : "Did you mean " + (ours == null ? nearest : ours.name()) + "?";
        return new IllegalArgumentException((shown.isBlank() ? '"' + shown + '"' : shown)
                + " is not a setting" + (kind.isEmpty() ? "" : " of " + kind)
                + ". " + hint + " The settings are " + String.join(", ", names) + ".");
    }

    /** The edit distance as a share of the longer name, so that a short name is not near to everything. */
    private static double relativeEditDistance(String typed, String known) {
        int[] costs = IntStream.rangeClosed(0, known.length()).toArray();
        for (int i = 1; i <= typed.length(); i++) {
            int diagonal = costs[0];
            costs[0] = i;
            for (int j = 1; j <= known.length(); j++) {
                int replaced = diagonal + (typed.charAt(i - 1) == known.charAt(j - 1) ? 0 : 1);
                diagonal = costs[j];
                costs[j] = Math.min(replaced, Math.min(costs[j], costs[j - 1]) + 1);
            }
        }
        return (double) costs[known.length()] / Math.max(typed.length(), known.length());
    }
}
