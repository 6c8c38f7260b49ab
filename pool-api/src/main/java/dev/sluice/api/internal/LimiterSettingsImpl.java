package dev.sluice.api.internal;

import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.LimiterSettings;
import dev.sluice.api.PoolConfig;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the settings of a limiter, which shows them as a pool's. */
public final class LimiterSettingsImpl implements LimiterSettings {

    private static final SettingsByName<LimiterSettingsImpl> BY_NAME = new SettingsByName<LimiterSettingsImpl>(
                    "a limiter")
            .with("threads", Setting.THREADS, limiter -> limiter.build().maxThreads(), LimiterSettingsImpl::threads)
            .with(
                    "capacity",
                    Setting.QUEUE_CAPACITY,
                    limiter -> limiter.build().queueCapacity(),
                    LimiterSettingsImpl::capacity)
            .with("adaptive", Setting.ADAPTIVE, limiter -> limiter.build().adaptive(), LimiterSettingsImpl::adaptive)
            .with(
                    "max-wait",
                    Setting.MAX_WAIT,
                    limiter -> limiter.build().maxWait(),
                    (limiter, limit) -> limiter.maxWait(limit.orElse(null)));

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

    @Override
    public LimiterSettings settings(Map<?, ?> byName) {
        BY_NAME.apply(byName, this, new LimiterSettingsImpl(build()));
        return this;
    }

    public Map<String, String> toSettings() {
        return BY_NAME.print(this);
    }

    public PoolConfig build() {
        return settings.build();
    }
}
