/**
 * The table of settings, their parser, and the classes behind the value types of {@code dev.sluice.api}. This package is
 * for Sluice's own modules, and may change in any release.
 */
@NullMarked
package dev.sluice.api.internal;

import org.jspecify.annotations.NullMarked;
