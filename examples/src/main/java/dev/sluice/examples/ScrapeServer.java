package dev.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.BindException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;

/** Serves a registry as Prometheus text, to this machine only. It has its own thread, so overload cannot mute it. */
final class ScrapeServer implements AutoCloseable {

    private static final String HOST = "127.0.0.1";
    private static final String PATH = "/metrics";

    private final HttpServer server;

    ScrapeServer(PrometheusMeterRegistry registry, int port) throws IOException {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddresses.forString(HOST), port), 0);
        } catch (BindException e) {
            throw new IOException(
                    "port is " + port + ", which cannot be used (" + e.getMessage()
                            + "). Give another with -Dport=NUMBER, or leave that out for any free port.",
                    e);
        }
        server.createContext(PATH, exchange -> {
            try (exchange) {
                byte[] text = registry.scrape().getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
                exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, text.length);
                exchange.getResponseBody().write(text);
            }
        });
        server.start();
    }

    String address() {
        return "http://" + HOST + ":" + server.getAddress().getPort() + PATH;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
