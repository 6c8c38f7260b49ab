package dev.sluice.examples.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.Optional;

/** A server that speaks HTTP. The client is a bare socket, since the JDK's clients retry a dropped request unasked. */
abstract class HttpContract extends ServerContract {

    abstract int port();

    byte[] answerPath(String path) {
        return answer(path.substring(1)).getBytes(UTF_8);
    }

    @Override
    Optional<String> call(String request) throws IOException {
        try (Socket socket = new Socket(LOOPBACK, port())) {
            socket.setSoTimeout((int) SECONDS.toMillis(PATIENCE_SECONDS));
            String response = exchange(socket, "GET /" + request + " HTTP/1.0\r\n\r\n");
            if (response.isEmpty()) {
                return Optional.empty();
            }
            assertTrue(response.startsWith("HTTP/1.1 200") || response.startsWith("HTTP/1.0 200"), response);
            return Optional.of(response.substring(response.indexOf("\r\n\r\n") + 4));
        }
    }

    private static String exchange(Socket socket, String request) throws IOException {
        try {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (SocketException reset) { // Closed with the request unread. A timeout is not one of these.
            return "";
        }
    }
}
