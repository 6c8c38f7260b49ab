package dev.sluice;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.internal.submit.JdkHandlers;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The checks on a pool's name, and on settings that the JDK's pool accepts though they cannot do what they say. */
final class ConfigChecks {

    private ConfigChecks() {}

    static String checkName(String name) {
        requireNonNull(name, "name is null. Name the pool for its work, such as \"orders\".");
        // A loop, since a stream and the message would add 10 ms to a new JVM's first pool.
        boolean valid = !name.isBlank();
        for (int i = 0; i < name.length(); i++) {
            valid &= !Character.isISOControl(name.charAt(i));
        }
        if (!valid) {
            throw new IllegalArgumentException(
                    "name is \"" + name.replaceAll("\\p{Cc}", "?")
                            + "\", but must not be blank or hold control characters. Name the pool for its work, such as \"orders\".");
        }
        return name;
    }

    /** Throws only for a flaw that the change adds. One that came in through a JDK setter must not block later changes. */
    static PoolConfig checkChange(@Nullable PoolConfig before, PoolConfig config, boolean prioritized) {
        checkArgument(
                !prioritized || !introduces(ConfigChecks::growsOnlyWhenFull, before, config),
                "growth is QUEUE_FIRST with coreThreads %s and maxThreads %s, but under priorities() there is no one"
                        + " queue to fill first. Use growth(THREADS_FIRST), or threads(n).",
                config.coreThreads(),
                config.maxThreads());
        checkArgument(
                !introduces(ConfigChecks::neverGrows, before, config),
                "maxThreads is %s, but can never be reached: under QUEUE_FIRST a pool grows past coreThreads (%s) only"
                        + " when its queue is full, and this queue is unbounded. Use growth(THREADS_FIRST), set a"
                        + " queueCapacity, or use threads(n).",
                config.maxThreads(),
                config.coreThreads());
        return introduces(ConfigChecks::discardsOldestWithoutQueue, before, config) ? checkHandler(config) : config;
    }

    static void checkAdaptive(@Nullable PoolConfig before, PoolConfig config) {
        checkArgument(
                !introduces(
                        flawed -> flawed.adaptive() == AdaptiveMode.ON && growsOnlyWhenFull(flawed), before, config),
                "growth is QUEUE_FIRST with coreThreads %s and maxThreads %s, but an adaptive pool must be able to start"
                        + " threads before its queue is full. Use growth(THREADS_FIRST).",
                config.coreThreads(),
                config.maxThreads());
    }

    static void checkMaxWait(PoolConfig config, boolean hasBuiltInQueue) {
        checkArgument(
                hasBuiltInQueue || config.maxWait().isEmpty(),
                "maxWait is %s, but only the built-in queue can be bounded by time. Use queueCapacity(...) or a"
                        + " SluiceQueue, or a queue deadline.",
                config.maxWait().orElse(null));
    }

    static void checkLaneBound(PoolConfig config, boolean countsLanes) {
        checkArgument(
                countsLanes || config.totalLaneCapacity() == PoolConfig.UNBOUNDED,
                "totalLaneCapacity is %s, but this pool was built without one, and so does not count its lanes' tasks."
                        + " Build it with a bound, however high.",
                config.totalLaneCapacity());
    }

    private static boolean introduces(Predicate<PoolConfig> flaw, @Nullable PoolConfig before, PoolConfig after) {
        return flaw.test(after) && (before == null || !flaw.test(before));
    }

    private static boolean growsOnlyWhenFull(PoolConfig config) {
        return config.growth() == Growth.QUEUE_FIRST && config.maxThreads() > Math.max(1, config.coreThreads());
    }

    private static boolean neverGrows(PoolConfig config) {
        return growsOnlyWhenFull(config) && config.queueCapacity() == PoolConfig.UNBOUNDED;
    }

    private static boolean discardsOldestWithoutQueue(PoolConfig config) {
        return config.queueCapacity() == 0 && JdkHandlers.evictsOldest(config.rejectHandler());
    }

    static PoolConfig checkForJdkRules(PoolConfig config) {
        checkArgument(
                config.deadlines().isNone(),
                "deadlines is %s, but a SluiceExecutor behaves as the JDK's pool does, and has none. Use a builder's pool,"
                        + " or submitWithin(...).",
                config.deadlines());
        return config;
    }

    static Deadlines checkDeadlines(Deadlines deadlines) {
        return requireNonNull(
                deadlines, "deadlines is null. Give some, such as Deadlines.running(Duration.ofSeconds(5)).");
    }

    static PoolConfig checkHandler(PoolConfig config) {
        checkArgument(
                !discardsOldestWithoutQueue(config),
                "onReject is %s, but queueCapacity is 0, so there is never an oldest task to discard. Raise"
                        + " queueCapacity, or use discard().",
                config.rejectHandler());
        return config;
    }
}
