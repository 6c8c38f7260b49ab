package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import org.openjdk.jmh.annotations.Benchmark;

/** The JDK's HTTP server on the loopback address. Each submitter is a client that sends its next request on a reply. */
@SuppressWarnings("NullAway.Init")
public class HttpService extends Workload {

    private static final byte[] REQUEST = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8);

    private HttpServer server;

    @Override
    ExecutorService createPool() throws Exception {
        ExecutorService handlers = super.createPool();
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), submitters);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.setExecutor(handlers);
        server.start();
        return Adapters.service(handlers, () -> {
            server.stop(0);
            Adapters.stop(handlers);
        });
    }

    @Benchmark
    public void requests() throws IOException {
        try (Socket socket =
                new Socket(server.getAddress().getAddress(), server.getAddress().getPort())) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(30_000);
            BufferedReader replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            for (int i = 0; i < tasks; i++) {
                socket.getOutputStream().write(REQUEST);
                String line = replies.readLine();
                checkState(line.startsWith("HTTP/1.1 204"), line);
                while (!line.isEmpty()) {
                    line = replies.readLine();
                }
            }
        }
    }
}
