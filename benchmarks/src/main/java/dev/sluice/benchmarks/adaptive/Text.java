package dev.sluice.benchmarks.adaptive;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** Formats figures the same way in every locale. */
final class Text {

    private Text() {}

    @FormatMethod
    static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }

    static String percent(double share) {
        return Math.round(100 * share) + "%";
    }
}
