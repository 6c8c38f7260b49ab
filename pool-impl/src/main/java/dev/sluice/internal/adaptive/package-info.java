/** Finds how many tasks an executor should run at once, and how many may wait. It enforces neither. */
package dev.sluice.internal.adaptive;
