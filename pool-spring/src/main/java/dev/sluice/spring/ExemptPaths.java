package dev.sluice.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.springframework.util.AntPathMatcher;
import org.springframework.web.util.UriUtils;

/** Finds the requests that need no permit: those for the Actuator, and those for paths that the application excludes. */
final class ExemptPaths implements Predicate<HttpServletRequest> {

    /** Boot's name for the servlet that serves the Actuator. */
    private static final String DISPATCHER_SERVLET = "dispatcherServlet";

    private final AntPathMatcher matcher = new AntPathMatcher();
    private final List<String> excluded;
    private final Supplier<List<String>> actuator;

    /**
     * @param excluded patterns within the context path
     * @param actuator patterns within the dispatcher servlet; asked for late, since filters are made before other beans
     */
    ExemptPaths(List<String> excluded, Supplier<List<String>> actuator) {
        this.excluded = excluded;
        this.actuator = Suppliers.memoize(actuator::get);
    }

    @Override
    public boolean test(HttpServletRequest request) {
        String path = request.getServletPath() + requireNonNullElse(request.getPathInfo(), "");
        return (matches(excluded, path) || isForActuator(request)) && wasSentAs(path, request);
    }

    private boolean isForActuator(HttpServletRequest request) {
        return DISPATCHER_SERVLET.equals(request.getHttpServletMapping().getServletName())
                && matches(actuator.get(), requireNonNullElse(request.getPathInfo(), request.getServletPath()));
    }

    private boolean matches(List<String> patterns, String path) {
        return patterns.stream().anyMatch(pattern -> matcher.match(pattern, path));
    }

    /**
     * The container normalizes a path, but Spring MVC routes by the one that was sent. So {@code
     * /files/../actuator/health} looks like health here, and yet reaches a controller of {@code /files/**}.
     */
    private static boolean wasSentAs(String path, HttpServletRequest request) {
        String sent = request.getRequestURI();
        // The container has not checked the encoding of path parameters, so decoding them could throw.
        return !sent.contains(";")
                && UriUtils.decode(sent, UTF_8).equals(UriUtils.decode(request.getContextPath(), UTF_8) + path);
    }
}
