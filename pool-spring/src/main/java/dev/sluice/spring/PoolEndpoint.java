package dev.sluice.spring;

import static com.google.common.base.Preconditions.checkArgument;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_BAD_REQUEST;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_NOT_FOUND;

import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.internal.SettingsParser;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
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

    private final EndpointTargets targets;
    private final PoolReloader reloader;

    /** Boot also takes the older {@code enabled=true} for unrestricted access, though people set it in order to read. */
    private final boolean writable;

    PoolEndpoint(EndpointTargets targets, PoolReloader reloader, Environment environment) {
        this.targets = targets;
        this.reloader = reloader;
        Access byDefault = environment.getProperty(DEFAULT_ACCESS, Access.class, Access.READ_ONLY);
        writable = environment.getProperty(ACCESS, Access.class, byDefault) == Access.UNRESTRICTED;
    }

    @ReadOperation
    public Map<String, Object> list() {
        return Map.of("pools", targets.summaries(targets.pools()), "limiters", targets.summaries(targets.limiters()));
    }

    @ReadOperation
    public WebEndpointResponse<Object> dump(@Selector String name) {
        return withTarget(name, target -> {
            Map<String, Object> shown = new LinkedHashMap<>(targets.summary(target));
            if (target instanceof Pool pool) {
                shown.put("dump", pool.dump().toString().lines().toList());
            }
            return new WebEndpointResponse<>(shown);
        });
    }

    @ReadOperation(produces = "text/plain;charset=UTF-8")
    public @Nullable String dumpAsText(@Selector String name) {
        Monitored target = targets.poolsAndLimiters().get(name);
        return target == null ? null : target instanceof Pool pool ? pool.dump().toString() : target.toString();
    }

    @ReadOperation
    public WebEndpointResponse<Object> lane(@Selector String name, @Selector String lanes, @Selector String lane) {
        return withLane(name, lanes, lane, target -> new WebEndpointResponse<>(targets.summary(target)));
    }

    @WriteOperation
    public WebEndpointResponse<Object> reload() {
        return write(() -> Map.of("changed", reloader.reload()));
    }

    /** The settings are one string, since the Actuator passes on only the JSON fields that match a parameter's name. */
    @WriteOperation
    public WebEndpointResponse<Object> reconfigure(@Selector String name, String settings) {
        return withTarget(name, target -> reconfigure(target, settings));
    }

    @WriteOperation
    public WebEndpointResponse<Object> reconfigureLane(
            @Selector String name, @Selector String lanes, @Selector String lane, String settings) {
        return withLane(name, lanes, lane, target -> reconfigure(target, settings));
    }

    private WebEndpointResponse<Object> reconfigure(Monitored target, String settings) {
        return write(() -> {
            targets.reconfigure(target, SettingsParser.split(settings));
            PoolLog.info(target, "reconfigured through the Actuator: " + PoolLog.join(targets.settingsOf(target)));
            return targets.summary(target);
        });
    }

    @WriteOperation
    public WebEndpointResponse<Object> pauseOrResume(@Selector String name, @Selector String action) {
        return with(
                targets.pools(),
                "pool",
                name,
                pool -> write(() -> {
                    switch (action) {
                        case "pause" -> {
                            checkArgument(
                                    !GracefulShutdown.ownsCurrentThread(pool),
                                    "%s runs this request, and so could not run the one that resumes it. Give the Actuator a port of its own.",
                                    name);
                            pool.pause();
                        }
                        case "resume" -> pool.resume();
                        default ->
                            throw new IllegalArgumentException("action is \"" + action
                                    + "\", but must be pause or resume. A lane is at " + name + "/lanes/<lane>.");
                    }
                    PoolLog.info(pool, action + "d through the Actuator");
                    return targets.summary(pool);
                }));
    }

    private WebEndpointResponse<Object> withTarget(
            String name, Function<Monitored, WebEndpointResponse<Object>> operation) {
        return with(targets.poolsAndLimiters(), "pool or limiter", name, operation);
    }

    /** The Actuator's paths have no fixed parts, so the word "lanes" is a selector too. */
    private WebEndpointResponse<Object> withLane(
            String name, String lanes, String lane, Function<Monitored, WebEndpointResponse<Object>> operation) {
        return lanes.equals("lanes")
                ? with(
                        targets.pools(),
                        "pool",
                        name,
                        pool -> with(EndpointTargets.lanesOf(pool), "lane", lane, operation))
                : error(STATUS_NOT_FOUND, "A lane or a keyed executor is at " + name + "/lanes/" + lane + ".");
    }

    private static <T> WebEndpointResponse<Object> with(
            Map<String, T> known, String noun, String name, Function<T, WebEndpointResponse<Object>> operation) {
        T found = known.get(name);
        return found == null
                ? error(
                        STATUS_NOT_FOUND,
                        "No " + noun + " is named \"" + name + "\". There are " + known.keySet()
                                + ". A lane is at <pool>/lanes/<lane>.")
                : operation.apply(found);
    }

    /** An error goes in the body, since Boot hides the message of an exception. */
    private WebEndpointResponse<Object> write(Supplier<Object> operation) {
        if (!writable) {
            return error(STATUS_FORBIDDEN, "The pools are read-only here. Set " + ACCESS + " to unrestricted.");
        }
        try {
            return new WebEndpointResponse<>(operation.get());
        } catch (IllegalArgumentException | IllegalStateException | InvalidConfigurationPropertyValueException e) {
            return error(STATUS_BAD_REQUEST, String.valueOf(e.getMessage()));
        }
    }

    private static WebEndpointResponse<Object> error(int status, String message) {
        return new WebEndpointResponse<>(Map.of("error", message), status);
    }
}
