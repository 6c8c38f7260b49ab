package dev.sluice.api;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link Limiter}. Each setter checks its value at once. This interface is not meant to be
 * implemented elsewhere, and may gain methods.
 */
public interface LimiterSettings {

    /** The most calls that may run at once. By default, 1,000. */
    LimiterSettings threads(int threads);

    /** The most calls that may be unfinished, running ones included. By default, 65,536. */
    LimiterSettings capacity(int calls);

    /** Finds how many calls to run at once, from 1 to {@link #threads}. */
    default LimiterSettings adaptive() {
        return adaptive(AdaptiveMode.ON);
    }

    /** Turns the adaptive limit on or off, or has it only observe. By default it is off. */
    LimiterSettings adaptive(AdaptiveMode mode);

    /** Rejects a caller that would wait for longer than this, or has. Null, the default, is no limit. */
    LimiterSettings maxWait(@Nullable Duration limit);

    /** Applies settings by name, as {@link PoolSettings#settings} does. The names are those of these setters. */
    LimiterSettings settings(Map<?, ?> byName);
}
