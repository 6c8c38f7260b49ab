/** Delayed and periodic tasks. */
package dev.sluice.internal.schedule;
