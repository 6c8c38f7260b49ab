/** Where and when users' callbacks run, so that they cannot block the pool or find it half changed. */
package dev.sluice.internal.callback;
