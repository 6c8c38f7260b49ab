package dev.sluice.spring;

import com.google.common.base.Joiner;
import com.google.common.collect.Maps;
import dev.sluice.api.Pool;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.log.LogAccessor;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/** Logs each pool's settings when the application starts, and stops the pools when it closes. */
final class PoolLifecycle implements SmartLifecycle {

    /**
     * Higher phases stop first: the web server, message listeners and Spring's executors, which all submit tasks. Lower
     * ones, such as connection factories, and all that is only destroyed, are still there for the last tasks to use.
     */
    private static final int PHASE = ExecutorConfigurationSupport.DEFAULT_PHASE - 1;

    /** Spring's own, since the JDK's logging has shut down by the time that a signal stops the pools. */
    private static final LogAccessor LOG = new LogAccessor("dev.sluice.spring");

    private final ConfigurableApplicationContext context;
    private final Duration grace;
    private volatile @Nullable List<Pool> toStop;

    PoolLifecycle(ConfigurableApplicationContext context, Duration grace) {
        this.context = context;
        this.grace = grace;
    }

    /** Uses no format string, so a pool's name stays text whatever is in it. */
    static void log(Level level, Pool pool, String message) {
        String line = "Pool \"" + pool.name() + "\": " + message;
        if (level == Level.WARNING) {
            LOG.warn(line);
        } else {
            LOG.info(line);
        }
    }

    static String settingsOf(Pool pool) {
        return Joiner.on(", ").withKeyValueSeparator('=').join(pool.config().toSettings());
    }

    @Override
    public void start() {
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        Map<String, Pool> pools = PoolBeans.allIn(beans);
        int processors = Runtime.getRuntime().availableProcessors();
        for (Pool pool : pools.values()) {
            log(Level.INFO, pool, settingsOf(pool) + " (processors: " + processors + ")");
        }
        toStop = List.copyOf(Maps.filterKeys(pools, name -> PoolBeans.isStoppedHere(beans, name))
                .values());
    }

    /** A context that is only stopped or paused, as between tests, may start again, which a pool cannot. */
    @Override
    public void stop() {
        List<Pool> pools = toStop;
        if (pools != null && context.isClosed()) {
            toStop = null;
            new JointStop(pools, grace).run();
        }
    }

    @Override
    public boolean isRunning() {
        return toStop != null;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
