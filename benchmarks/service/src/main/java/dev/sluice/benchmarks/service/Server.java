package dev.sluice.benchmarks.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InetAddresses;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.springframework.boot.json.JsonParserFactory;

/** A child JVM that serves the {@link Bank}. */
final class Server implements AutoCloseable {

    private static final String HOST = "127.0.0.1";

    private final Process process;
    private final BufferedWriter commands;
    private final BufferedReader replies;
    private int port;

    Server(String databaseUrl) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xms1g",
                        "-Xmx1g",
                        "-classpath",
                        System.getProperty("java.class.path"),
                        ServerMain.class.getName(),
                        databaseUrl)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        commands = process.outputWriter(UTF_8);
        replies = process.inputReader(UTF_8);
    }

    /** Replaces the application with a new one that has these properties, and returns its address. */
    InetSocketAddress restart(int connections, Iterable<String> properties) throws IOException {
        commands.write(String.valueOf(connections));
        for (String property : properties) {
            commands.write(" --" + property);
        }
        commands.newLine();
        commands.flush();
        String reply = replies.readLine();
        if (reply == null) {
            throw new IOException("The server did not start with " + properties + ".");
        }
        port = Integer.parseInt(reply);
        return new InetSocketAddress(InetAddresses.forString(HOST), port);
    }

    /** What the Actuator shows of the limiter, which the application must have. */
    Map<String, Object> limiter() throws IOException {
        URLConnection request = URI.create("http://" + HOST + ":" + port + "/actuator/sluice/web-requests")
                .toURL()
                .openConnection(Proxy.NO_PROXY);
        request.setRequestProperty("Accept", "application/json");
        try (InputStream json = request.getInputStream()) {
            return JsonParserFactory.getJsonParser().parseMap(new String(json.readAllBytes(), UTF_8));
        }
    }

    Duration cpuTime() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
