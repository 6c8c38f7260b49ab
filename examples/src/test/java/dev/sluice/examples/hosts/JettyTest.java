package dev.sluice.examples.hosts;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.ExecutorThreadPool;
import org.junit.jupiter.api.Test;

class JettyTest extends HttpContract {

    private static final int ACCEPTORS = 1;
    private static final int SELECTORS = 1;

    private ExecutorThreadPool threads;
    private Server server;
    private ServerConnector connector;

    @Override
    void start() throws Exception {
        threads = new ExecutorThreadPool(executor, 0); // No reserved threads: how many it holds depends on timing.
        server = new Server(threads);
        connector = new ServerConnector(server, ACCEPTORS, SELECTORS);
        connector.setHost(LOOPBACK.getHostAddress());
        server.addConnector(connector);
        server.setHandler(new Handler.Abstract() {
            @Override
            public boolean handle(Request request, Response response, Callback callback) {
                response.write(
                        true, ByteBuffer.wrap(answerPath(request.getHttpURI().getPath())), callback);
                return true;
            }
        });
        server.start();
    }

    @Override
    void stop() throws Exception {
        server.stop();
    }

    @Override
    int port() {
        return connector.getLocalPort();
    }

    @Override
    int threadsOfServer() {
        return ACCEPTORS + SELECTORS;
    }

    @Override
    boolean usesOneTaskPerRequest() {
        return false;
    }

    @Test
    void jettyReadsResizesAndStopsThePool() throws Exception {
        await().until(() -> threads.getIdleThreads() == threads.getThreads() - threadsOfServer());
        assertEquals(pool.stats().threads(), threads.getThreads());

        threads.setMaxThreads(4); // Downwards: Jetty sets the core size first, so no ThreadPoolExecutor can grow.
        assertEquals(4, pool.config().maxThreads());

        stopServer();
        assertTrue(executor.awaitTermination(PATIENCE_SECONDS, TimeUnit.SECONDS));
    }
}
