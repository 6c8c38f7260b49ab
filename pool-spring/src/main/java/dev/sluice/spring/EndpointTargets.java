package dev.sluice.spring;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.sluice.Sluice;
import dev.sluice.api.Limiter;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/** What the endpoint can show and change: finds each by name, and describes it. */
record EndpointTargets(
        ExecutorBeanRegistry executors,
        ObjectProvider<Limiter> limiterBeans,
        @Nullable WebLimiter web) {

    /** Every live pool of the process. Of two with one name, a bean is the one shown. */
    Map<String, Pool> pools() {
        Map<String, Pool> byName = new TreeMap<>();
        Sluice.pools().forEach(pool -> byName.put(pool.name(), pool));
        Iterables.filter(executors.all(), Pool.class).forEach(pool -> byName.put(pool.name(), pool));
        return byName;
    }

    Map<String, Limiter> limiters() {
        Map<String, Limiter> byName = new TreeMap<>();
        limiterBeans.forEach(limiter -> byName.put(limiter.name(), limiter));
        return byName;
    }

    /** Of a pool and a limiter with one name, the pool is the one shown. */
    Map<String, Monitored> poolsAndLimiters() {
        Map<String, Monitored> byName = new TreeMap<>(limiters());
        byName.putAll(pools());
        return byName;
    }

    /** Its lanes and keyed executors, by the names that they were opened with. */
    static Map<String, Monitored> lanesOf(Pool pool) {
        Map<String, Monitored> byName = new TreeMap<>();
        Iterables.<Monitored>concat(pool.lanes(), pool.keyedExecutors())
                .forEach(lane -> byName.put(lane.name().substring(pool.name().length() + 1), lane));
        return byName;
    }

    /** @throws IllegalArgumentException if a change is bad; none is then made */
    void reconfigure(Monitored target, Map<String, String> changes) {
        if (web != null && target.equals(web.limiter())) {
            web.reconfigure(changes);
            return;
        }
        target.reconfigure(changes);
        if (web != null) {
            web.fitToServer(); // The target may be the pool that serves the requests.
        }
    }

    Map<String, String> settingsOf(Monitored target) {
        return web != null && target.equals(web.limiter()) ? web.settings() : target.settings();
    }

    Map<String, Object> summary(Monitored target) {
        PoolStats stats = target.stats();
        ImmutableMap.Builder<String, Object> summary = ImmutableMap.<String, Object>builder()
                .put("limit", stats.limit())
                .put("suggestedLimit", stats.suggestedLimit())
                .put("limitReason", stats.limitReason())
                .put("active", stats.active())
                .put("queued", stats.queued())
                .put("endings", stats.endings())
                .put("rejections", stats.rejections())
                .put("state", stats.state())
                .put("settings", settingsOf(target));
        if (target instanceof Pool pool) {
            summary.put("paused", pool.isPaused())
                    .put("threads", stats.threads())
                    .put("scheduled", stats.scheduled())
                    .put("lanes", summaries(lanesOf(pool)));
        } else if (target instanceof Limiter) {
            summary.put("capacity", target.config().queueCapacity());
        }
        return summary.buildOrThrow();
    }

    Map<String, Object> summaries(Map<String, ? extends Monitored> targets) {
        return ImmutableMap.<String, Object>copyOf(Maps.transformValues(targets, this::summary));
    }
}
