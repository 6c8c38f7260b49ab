/** Support for the Java agents that carry context to tasks. */
package dev.sluice.internal.agent;
