/** What a pool and its child executors have in common: state, context, life cycle and recovery. */
package dev.sluice.internal.executor;
