/** The actions that tasks register for when they are cancelled or overrun. */
package dev.sluice.internal.cancel;
