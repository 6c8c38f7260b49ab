package dev.sluice.benchmarks.kafka;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;

/** A contender's settings, written as {@code poll:500,groups:64}. The module's README lists them. */
record Settings(ImmutableMap<String, Integer> values) {

    private static final ImmutableSet<String> NAMES =
            ImmutableSet.of("poll", "fetch", "wait", "groups", "prefetch", "queue", "commit", "ahead");

    static Settings parse(String text) {
        ImmutableMap.Builder<String, Integer> values = ImmutableMap.builder();
        Splitter.on(',')
                .omitEmptyStrings()
                .withKeyValueSeparator(':')
                .split(text)
                .forEach((name, value) -> {
                    checkArgument(NAMES.contains(name), "%s is not a setting. The settings are %s.", name, NAMES);
                    values.put(name, Integer.valueOf(value));
                });
        return new Settings(values.buildOrThrow());
    }

    int get(String name, int byDefault) {
        return values.getOrDefault(name, byDefault);
    }

    Settings with(Settings overrides) {
        return new Settings(ImmutableMap.<String, Integer>builder()
                .putAll(values)
                .putAll(overrides.values)
                .buildKeepingLast());
    }

    @Override
    public String toString() {
        return Joiner.on(',').withKeyValueSeparator(':').join(values);
    }
}
