/** The built-in queue. */
package dev.sluice.internal.queue;
