package dev.sluice.examples.hosts;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;

class JdkHttpServerTest extends HttpContract {

    private HttpServer server;

    @Override
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
        server.setExecutor(executor);
        server.createContext("/", exchange -> {
            try (exchange) {
                byte[] body = answerPath(exchange.getRequestURI().getPath());
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    @Override
    void stop() {
        server.stop(0);
    }

    @Override
    int port() {
        return server.getAddress().getPort();
    }

    @Override
    boolean usesOneTaskPerRequest() {
        return true;
    }
}
