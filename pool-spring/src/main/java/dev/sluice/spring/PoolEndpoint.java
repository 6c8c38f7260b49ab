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

    /** Boot also takes the older {@code enabled=true} for unrestricted access, though people set it in order to read. */
    private final boolean writable;

    PoolEndpoint(ExecutorBeanRegistry executors, Environment environment) {
        this.executors = executors;
        Access byDefault = environment.getProperty(DEFAULT_ACCESS, Access.class, Access.READ_ONLY);
        writable = environment.getProperty(ACCESS, Access.class, byDefault) == Access.UNRESTRICTED;
    }

    @ReadOperation
    public Map<String, Object> list() {
        return Map.of("pools", new TreeMap<>(Maps.transformValues(pools(), PoolEndpoint::summary)));
    }

    @ReadOperation
    public WebEndpointResponse<Object> dump(@Selector String name) {
        return respond(
                name,
                pool -> ImmutableMap.builder()
                        .putAll(summary(pool))
                        .put("dump", pool.dump().toString().lines().toList())
                        .buildOrThrow());
    }

    @ReadOperation(produces = "text/plain;charset=UTF-8")
    public @Nullable String dumpAsText(@Selector String name) {
        Pool pool = pools().get(name);
        return pool == null ? null : pool.dump().toString();
    }

    /** The settings are one string, since the Actuator passes on only the members of a body that it can name. */
    @WriteOperation
    public WebEndpointResponse<Object> reconfigure(@Selector String name, String settings) {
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
        return writable
                ? respond(name, operation)
                : error(STATUS_FORBIDDEN, "The pools are read-only here. Set " + ACCESS + " to unrestricted.");
    }

    /** An error goes in the body, since Boot hides the message of an exception. */
    private WebEndpointResponse<Object> respond(String name, Function<Pool, Object> operation) {
        Map<String, Pool> pools = pools();
        Pool pool = pools.get(name);
        if (pool == null) {
            return error(STATUS_NOT_FOUND, "No pool is named \"" + name + "\". The pools are " + pools.keySet() + ".");
        }
        try {
            return new WebEndpointResponse<>(operation.apply(pool));
        } catch (IllegalArgumentException e) {
            return error(STATUS_BAD_REQUEST, String.valueOf(e.getMessage()));
        }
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
        return ImmutableMap.<String, Object>builder()
                .put("state", stats.state())
                .put("paused", pool.isPaused())
                .put("threads", stats.threads())
                .put("active", stats.active())
                .put("queued", stats.queued())
                .put("scheduled", stats.scheduled())
                .put("endings", stats.endings())
                .put("rejections", stats.rejections())
                .put("settings", pool.config().toSettings())
                .buildOrThrow();
    }
}
