/**
 * The keyed executor, which runs the tasks of each key in order. {@code KeyedCore} admits and removes tasks, {@code
 * KeyScheduler} decides which may start, and {@code SliceRunner} runs them on a worker.
 */
package dev.sluice.internal.keyed;
