package dev.sluice.spring;

import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_BAD_REQUEST;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_NOT_FOUND;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.api.internal.SettingsParser;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.env.Environment;

/**
 * {@code /actuator/sluice}. Boot leaves out the write operations until it is told to allow them. No parameter is
 * optional, because Boot 3 and Boot 4 mark those differently.
 */
@WebEndpoint(id = "sluice", defaultAccess = Access.READ_ONLY)
final class PoolEndpoint {

    private static final String ACCESS = "management.endpoint.sluice.access";
    private static final String DEFAULT_ACCESS = "management.endpoints.access.default";
    private static final int STATUS_FORBIDDEN = 403;

    private final ExecutorBeanRegistry executors;
    private final @Nullable WebLimiter web;

    /** Boot also takes the older {@code enabled=true} for unrestricted access, though people set it in order to read. */
    private final boolean writable;

    PoolEndpoint(ExecutorBeanRegistry executors, @Nullable WebLimiter web, Environment environment) {
        this.executors = executors;
        this.web = web;
        Access byDefault = environment.getProperty(DEFAULT_ACCESS, Access.class, Access.READ_ONLY);
        writable = environment.getProperty(ACCESS, Access.class, byDefault) == Access.UNRESTRICTED;
    }

    @ReadOperation
    public Map<String, Object> list() {
        return Map.of(
                "pools",
                new TreeMap<>(Maps.transformValues(pools(), PoolEndpoint::summary)),
                "limiters",
                web == null ? Map.of() : Map.of(WebLimiter.NAME, limiterSummary(web)));
    }

    @ReadOperation
    public WebEndpointResponse<Object> dump(@Selector String name) {
        WebLimiter limiter = limiterNamed(name);
        if (limiter != null) {
            return new WebEndpointResponse<>(limiterSummary(limiter));
        }
        return respond(
                name,
                pool -> ImmutableMap.builder()
                        .putAll(summary(pool))
                        .put("dump", pool.dump().toString().lines().toList())
                        .buildOrThrow());
    }

    @ReadOperation(produces = "text/plain;charset=UTF-8")
    public @Nullable String dumpAsText(@Selector String name) {
        WebLimiter limiter = limiterNamed(name);
        if (limiter != null) {
            return limiter.limiter().toString();
        }
        Pool pool = pools().get(name);
        return pool == null ? null : pool.dump().toString();
    }

    /** The settings are one string, since the Actuator passes on only the members of a body that it can name. */
    @WriteOperation
    public WebEndpointResponse<Object> reconfigure(@Selector String name, String settings) {
        WebLimiter limiter = limiterNamed(name);
        if (limiter != null) {
            return ifWritable(() -> attempt(() -> {
                limiter.reconfigure(SettingsParser.split(settings));
                PoolLog.info(
                        limiter.limiter(), "reconfigured through the Actuator: " + PoolLog.join(limiter.settings()));
                return limiterSummary(limiter);
            }));
        }
        return change(name, pool -> {
            Map<String, String> byName = SettingsParser.split(settings);
            pool.reconfigure(current -> current.settings(byName));
            return changed(pool, "reconfigured through the Actuator: " + PoolLog.settingsOf(pool));
        });
    }

    @WriteOperation
    public WebEndpointResponse<Object> pauseOrResume(@Selector String name, @Selector String action) {
        return change(name, pool -> {
            switch (action) {
                case "pause" -> pool.pause();
                case "resume" -> pool.resume();
                default ->
                    throw new IllegalArgumentException("action is \"" + action + "\", but must be pause or resume.");
            }
            return changed(pool, action + "d through the Actuator");
        });
    }

    private WebEndpointResponse<Object> change(String name, Function<Pool, Object> operation) {
        return ifWritable(() -> respond(name, operation));
    }

    private WebEndpointResponse<Object> ifWritable(Supplier<WebEndpointResponse<Object>> operation) {
        return writable
                ? operation.get()
                : error(STATUS_FORBIDDEN, "The pools are read-only here. Set " + ACCESS + " to unrestricted.");
    }

    private WebEndpointResponse<Object> respond(String name, Function<Pool, Object> operation) {
        Map<String, Pool> pools = pools();
        Pool pool = pools.get(name);
        if (pool == null) {
            return error(STATUS_NOT_FOUND, "No pool is named \"" + name + "\". The pools are " + pools.keySet() + ".");
        }
        return attempt(() -> operation.apply(pool));
    }

    /** An error goes in the body, since Boot hides the message of an exception. */
    private static WebEndpointResponse<Object> attempt(Supplier<Object> operation) {
        try {
            return new WebEndpointResponse<>(operation.get());
        } catch (IllegalArgumentException e) {
            return error(STATUS_BAD_REQUEST, String.valueOf(e.getMessage()));
        }
    }

    private @Nullable WebLimiter limiterNamed(String name) {
        return name.equals(WebLimiter.NAME) ? web : null;
    }

    /** Every live pool of the process. Of two with one name, a bean is the one shown. */
    private Map<String, Pool> pools() {
        Map<String, Pool> byName = new TreeMap<>();
        Sluice.pools().forEach(pool -> byName.put(pool.name(), pool));
        Iterables.filter(executors.all(), Pool.class).forEach(pool -> byName.put(pool.name(), pool));
        return byName;
    }

    private static Map<String, Object> changed(Pool pool, String how) {
        PoolLog.info(pool, how);
        return summary(pool);
    }

    private static WebEndpointResponse<Object> error(int status, String message) {
        return new WebEndpointResponse<>(Map.of("error", message), status);
    }

    private static Map<String, Object> summary(Pool pool) {
        PoolStats stats = pool.stats();
        return load(stats)
                .put("state", stats.state())
                .put("paused", pool.isPaused())
                .put("threads", stats.threads())
                .put("scheduled", stats.scheduled())
                .put("settings", pool.config().toSettings())
                .buildOrThrow();
    }

    private static Map<String, Object> limiterSummary(WebLimiter web) {
        return load(web.limiter().stats())
                .put("capacity", web.limiter().config().queueCapacity())
                .put("settings", web.settings())
                .buildOrThrow();
    }

    private static ImmutableMap.Builder<String, Object> load(PoolStats stats) {
        return ImmutableMap.<String, Object>builder()
                .put("limit", stats.limit())
                .put("suggestedLimit", stats.suggestedLimit())
                .put("limitReason", stats.limitReason())
                .put("active", stats.active())
                .put("queued", stats.queued())
                .put("endings", stats.endings())
                .put("rejections", stats.rejections());
    }
}
