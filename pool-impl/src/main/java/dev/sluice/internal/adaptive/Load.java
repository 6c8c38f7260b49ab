package dev.sluice.internal.adaptive;

/**
 * What an executor is doing at one moment, and its running totals.
 *
 * @param waiting whether some task needs only a thread in order to start
 * @param finished the tasks that have run, however they ended
 */
public record Load(int running, boolean waiting, long succeeded, long finished) {}
