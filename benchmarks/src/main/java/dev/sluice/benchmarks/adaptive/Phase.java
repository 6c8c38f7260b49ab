package dev.sluice.benchmarks.adaptive;

/**
 * One kind of work, with its parameters drawn.
 *
 * @param description states every parameter, so that a saved sweep can be matched to it
 */
record Phase(PhaseKind kind, String description, Work work) {}
