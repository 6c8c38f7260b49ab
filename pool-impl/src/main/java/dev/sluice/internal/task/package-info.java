/** Futures, and the wrappers that go around users' tasks. */
package dev.sluice.internal.task;
