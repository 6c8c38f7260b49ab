package dev.sluice.spring;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.web.EndpointMapping;
import org.springframework.boot.actuate.endpoint.web.ExposableWebEndpoint;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebOperation;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.context.ApplicationContext;

/** Lists what the Actuator serves on the application's own port. Only this class of the filter's needs the Actuator. */
final class ActuatorPaths {

    private ActuatorPaths() {}

    /** One Ant pattern for each operation. A prefix would not do, since the application may have paths under it. */
    static List<String> in(ApplicationContext context) {
        PathMappedEndpoints endpoints =
                context.getBeanProvider(PathMappedEndpoints.class).getIfAvailable();
        if (endpoints == null) {
            return List.of();
        }
        boolean samePort = ManagementPortType.get(context.getEnvironment()) == ManagementPortType.SAME;
        EndpointMapping base = new EndpointMapping(endpoints.getBasePath());
        List<String> patterns = new ArrayList<>();
        for (ExposableWebEndpoint endpoint : Iterables.filter(endpoints, ExposableWebEndpoint.class)) {
            // Such as /livez, which is on this port even if the rest is not.
            patterns.addAll(endpoints.getAdditionalPaths(WebServerNamespace.SERVER, endpoint.getEndpointId()));
            if (samePort) {
                for (WebOperation operation : endpoint.getOperations()) {
                    String path = operation.getRequestPredicate().getPath();
                    patterns.add(base.createSubPath(path.replaceFirst("\\{\\*.+}$", "**")));
                }
            }
        }
        return patterns;
    }
}
