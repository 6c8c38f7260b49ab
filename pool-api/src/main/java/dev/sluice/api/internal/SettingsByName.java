package dev.sluice.api.internal;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The settings of a lane, a keyed executor or a limiter, by name. Their values are read and written as a pool's are.
 *
 * @param <S> the type that collects the settings
 */
final class SettingsByName<S> {

    private record Row<S>(Function<S, String> printer, BiConsumer<S, SettingValue> setter) {}

    private final String kind;
    private final Map<String, Row<S>> rows = new LinkedHashMap<>();

    /** {@code kind} is for messages, as in "a lane". */
    SettingsByName(String kind) {
        this.kind = kind;
    }

    /** Adds a setting whose values are written like those of {@code format}. */
    <T> SettingsByName<S> with(String name, Setting<T> format, Function<S, T> getter, BiConsumer<S, T> setter) {
        return withText(
                name,
                settings -> format.print(getter.apply(settings)),
                (settings, text) -> setter.accept(settings, format.parse(text)));
    }

    SettingsByName<S> withText(String name, Function<S, String> printer, BiConsumer<S, SettingValue> setter) {
        rows.put(name, new Row<>(printer, setter));
        return this;
    }

    Map<String, String> print(S settings) {
        return ImmutableMap.copyOf(Maps.transformValues(rows, row -> row.printer.apply(settings)));
    }

    /** Applies all of {@code byName} to {@code settings}, or none. It is first tried on {@code copy}. */
    void apply(Map<?, ?> byName, S settings, S copy) {
        Map<String, SettingValue> values = SettingsParser.resolve(byName, List.copyOf(rows.keySet()), kind);
        for (S target : List.of(copy, settings)) {
            rows.forEach((name, row) -> {
                SettingValue text = values.get(name);
                if (text != null) {
                    text.applyUnlessSame(row.printer.apply(target), () -> row.setter.accept(target, text));
                }
            });
        }
    }
}
