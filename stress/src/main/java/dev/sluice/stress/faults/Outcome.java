package dev.sluice.stress.faults;

/** How an episode ended. */
enum Outcome {
    RECOVERED,
    /** It passed, but its threads took a path that missed the site. */
    NOT_REACHED,
    FAILED
}
