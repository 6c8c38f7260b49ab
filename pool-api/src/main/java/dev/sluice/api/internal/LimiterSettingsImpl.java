package dev.sluice.api.internal;

import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.LimiterSettings;
import dev.sluice.api.PoolConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Collects the settings of a limiter, which shows them as a pool's. */
public final class LimiterSettingsImpl implements LimiterSettings {

    private final PoolConfig.Builder settings;

    /** Starts from the defaults. */
    public LimiterSettingsImpl() {
        settings = new PoolConfigBuilder().coreThreads(0).maxThreads(PoolConfigBuilder.DEFAULT_MAX_ADAPTIVE);
    }

    public LimiterSettingsImpl(PoolConfig current) {
        settings = current.toBuilder();
    }

    @Override
    public LimiterSettings threads(int threads) {
        settings.maxThreads(LaneSettingsImpl.checkThreads(threads));
        return this;
    }

    @Override
    public LimiterSettings capacity(int calls) {
        settings.queueCapacity(KeyedSettingsImpl.checkBound("capacity", calls));
        return this;
    }

    @Override
    public LimiterSettings adaptive(AdaptiveMode mode) {
        settings.adaptive(mode);
        return this;
    }

    @Override
    public LimiterSettings maxWait(@Nullable Duration limit) {
        settings.maxWait(limit);
        return this;
    }

    public PoolConfig build() {
        return settings.build();
    }
}
