/** How threads spin, park and wake each other, and the locks and permits built on that. */
package dev.sluice.internal.wait;
