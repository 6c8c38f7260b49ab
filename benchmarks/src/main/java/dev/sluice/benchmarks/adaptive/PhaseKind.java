package dev.sluice.benchmarks.adaptive;

import com.google.common.base.Ascii;

/** The kinds of work that a pool goes through. */
enum PhaseKind {
    CPU("CPU"),
    NARROW("Remote, narrow"),
    WIDE("Remote, wide"),
    CONNECTIONS("Connections"),
    LOCK("One lock"),
    THRASHING("Thrashing"),
    POSTGRES("PostgreSQL"),
    MIXED("Mixed costs");

    final String label;

    PhaseKind(String label) {
        this.label = label;
    }

    /** The name in options, traces and saved sweeps. */
    String id() {
        return Ascii.toLowerCase(name());
    }
}
