/** A limit and a wait list for callers that bring their own threads. */
package dev.sluice.internal.limiter;
