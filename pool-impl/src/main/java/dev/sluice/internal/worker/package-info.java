/** What a worker is running, and the set of workers. */
package dev.sluice.internal.worker;
