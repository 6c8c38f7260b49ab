package dev.sluice.stress;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Longs;

/** The system properties of one check. An empty one counts as unset, since that is how Maven passes those. */
public record Options(String prefix) {

    /** An option's text. */
    public String text(String name, String fallback) {
        String text = System.getProperty(prefix + "." + name, "");
        return text.isEmpty() ? fallback : text;
    }

    /** An option that is any whole number. */
    public long seed(String name, long fallback) {
        return number(name, fallback, Long.MIN_VALUE, "a whole number");
    }

    /** An option that is at least 1. */
    public long positive(String name, long fallback) {
        return number(name, fallback, 1, "a positive whole number");
    }

    /** An option that is at least 0. */
    public long natural(String name, long fallback) {
        return number(name, fallback, 0, "a whole number from 0 up");
    }

    private long number(String name, long fallback, long least, String rule) {
        String text = text(name, "");
        if (text.isEmpty()) {
            return fallback;
        }
        Long value = Longs.tryParse(text);
        checkArgument(
                value != null && value >= least,
                "%s.%s is \"%s\", but must be %s. Give digits only, or leave it out.",
                prefix,
                name,
                text,
                rule);
        return value;
    }
}
