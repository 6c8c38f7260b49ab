package dev.sluice.examples.hosts;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.io.TempDir;

class TomcatTest extends HttpContract {

    /** Tomcat logs a stack trace for each rejection. Held here, because a logger that is collected loses its level. */
    private static final Logger LOG = Logger.getLogger("org.apache");

    /** One for the class: Tomcat keeps the first in a system property, and would make it again once deleted. */
    @TempDir
    static Path base;

    private final Tomcat tomcat = new Tomcat();
    private final Connector connector = new Connector();

    @Override
    void start() throws LifecycleException {
        LOG.setLevel(Level.SEVERE);
        tomcat.setBaseDir(base.toString());
        connector.setPort(0);
        connector.setProperty("address", LOOPBACK.getHostAddress());
        connector.getProtocolHandler().setExecutor(executor);
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "answer", new HttpServlet() {
                    @Override
                    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
                        response.getOutputStream().write(answerPath(request.getRequestURI()));
                    }
                })
                .addMapping("/*");
        tomcat.start();
    }

    @Override
    void stop() throws LifecycleException {
        tomcat.stop();
        tomcat.destroy();
    }

    @Override
    int port() {
        return connector.getLocalPort();
    }

    @Override
    boolean usesOneTaskPerRequest() {
        return true;
    }
}
