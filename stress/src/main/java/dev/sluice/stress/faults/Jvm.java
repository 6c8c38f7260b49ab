package dev.sluice.stress.faults;

/** The state of the JVM that plays an episode. */
enum Jvm {
    /** The episode is the first thing that it does, so classes load and calls link under the fault. */
    COLD(0),
    /** It has played the script once without a fault. */
    WARM(1),
    /** Like {@link #WARM}, with the JIT off. Frames are at their largest. */
    INTERPRETED(1),
    /** It compiles a method within its first few calls, and has played the script several times. */
    COMPILED(3);

    final int rehearsals;

    Jvm(int rehearsals) {
        this.rehearsals = rehearsals;
    }
}
