package dev.sluice.examples;

import java.util.Locale;

/** The closing account: the demo's own count, beside the pool's and the meters'. */
record Totals(Counts own, Counts pool, Counts meters) {

    boolean addUp() {
        return own.submitted() == own.completed() + own.failed() + own.rejected()
                && own.equals(pool)
                && own.equals(meters);
    }

    String table() {
        return String.format("%ncounted by     submitted = completed +  failed + rejected%n")
                + row("the demo", own)
                + row("pool.stats()", pool)
                + row("the meters", meters);
    }

    private static String row(String witness, Counts counts) {
        return String.format(
                Locale.ROOT,
                "%-12s %,11d %,11d %,9d %,10d%n",
                witness,
                counts.submitted(),
                counts.completed(),
                counts.failed(),
                counts.rejected());
    }
}
