package dev.sluice.examples.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class FileServerTest {
    private static final int MOST_READS = 2;

    // Each permit of the first makes one read block, on its worker, until the last has a permit for it.
    private final Semaphore toBlock = new Semaphore(0);
    private final Semaphore blocked = new Semaphore(0);
    private final Semaphore released = new Semaphore(0);

    private final Pool pool = Sluice.builder("disk")
            .threads(MOST_READS)
            .decorator(read -> () -> {
                if (toBlock.tryAcquire()) {
                    blocked.release();
                    released.acquireUninterruptibly();
                }
                read.run();
            })
            .build();

    @TempDir
    Path outside;

    private Path folder;
    private FileServer server;
    private FutureTask<Boolean> loop;

    @BeforeEach
    void start() throws IOException {
        folder = Files.createDirectory(outside.resolve("served"));
        Files.writeString(folder.resolve("a b.txt"), "hello");
        server = new FileServer(folder, pool, MOST_READS);
        loop = new FutureTask<>(() -> {
            server.serve();
            return true;
        });
        new Thread(loop, "loop").start();
    }

    @AfterEach
    void stop() throws Exception {
        server.stop();
        released.release(MOST_READS);
        pool.close();
        loop.get();
    }

    @Test
    void servesOthersWhileAReadBlocks() throws Exception {
        try (Socket slow = askAndBlock()) {
            for (int i = 0; i < 20; i++) {
                assertEquals("200 hello", get("/a%20b.txt?n=" + i));
            }
            assertEquals(0, slow.getInputStream().available());
            released.release();
            assertEquals("200 hello", answer(slow));
        }
    }

    @Test
    void saysThatItIsBusyWhenEveryReadBlocks() throws Exception {
        try (Socket first = askAndBlock();
                Socket second = askAndBlock()) {
            assertEquals("503 ", get("/a%20b.txt"));
            released.release(2);
            assertEquals("200 hello", answer(first));
            assertEquals("200 hello", answer(second));
        }
        assertEquals("200 hello", get("/a%20b.txt"));
    }

    @Test
    void outlivesAClientThatLeavesDuringItsRead() throws Exception {
        try (Socket gone = askAndBlock()) {
            gone.setSoLinger(true, 0);
        }
        released.release();
        assertTrue(pool.awaitIdle(20, SECONDS));
        assertEquals("200 hello", get("/a%20b.txt"));
    }

    @Test
    void slowClientsHoldUpNobody() throws Exception {
        byte[] large = new byte[Shelf.LARGEST_FILE];
        new Random(1).nextBytes(large);
        Files.write(folder.resolve("large"), large);
        try (Socket halfAsked = send("GET /a%20b");
                Socket notReading = send(request("/large"))) {
            assertEquals("200 hello", get("/a%20b.txt"));
            assertTrue(answer(notReading).equals("200 " + new String(large, ISO_8859_1)), "the file was changed");
            halfAsked.getOutputStream().write(".txt HTTP/1.1\r\n\r\n".getBytes(ISO_8859_1));
            assertEquals("200 hello", answer(halfAsked));
        }
    }

    @Test
    void servesNothingOutsideItsFolder() throws Exception {
        Path secret = Files.writeString(outside.resolve("secret"), "secret");
        Files.writeString(Files.createDirectory(outside.resolve("served-not")).resolve("secret"), "secret");
        Files.createSymbolicLink(folder.resolve("link"), secret);
        Files.createSymbolicLink(folder.resolve("up"), outside);
        Files.createSymbolicLink(folder.resolve("within"), folder.resolve("a b.txt"));
        for (String target : List.of(
                "/../secret",
                "/%2e%2e/secret",
                "/..%2fsecret",
                "/../served-not/secret",
                "/" + secret.toUri().getRawPath(),
                "/link",
                "/up/secret",
                "/a%00b",
                "/missing",
                "/")) {
            assertEquals("404 ", get(target), target);
        }
        assertEquals("200 hello", get("/within"));
    }

    @Test
    void refusesBadRequestsAndLargeFiles() throws Exception {
        for (String bad : List.of("PUT /a HTTP/1.1\r\n\r\n", request("/%zz"), "x".repeat(Connection.LONGEST_REQUEST))) {
            try (Socket client = send(bad)) {
                assertEquals("400 ", answer(client));
            }
        }
        Files.write(folder.resolve("huge"), new byte[Shelf.LARGEST_FILE + 1]);
        assertEquals("403 ", get("/huge"));
        assertThrows(IllegalArgumentException.class, () -> new FileServer(folder.resolve("huge"), pool, 1));
    }

    private Socket askAndBlock() throws Exception {
        toBlock.release();
        Socket client = send(request("/a%20b.txt"));
        blocked.acquire();
        return client;
    }

    private String get(String target) throws IOException {
        try (Socket client = send(request(target))) {
            return answer(client);
        }
    }

    private static String request(String target) {
        return "GET " + target + " HTTP/1.1\r\nHost: test\r\n\r\n";
    }

    private Socket send(String text) throws IOException {
        Socket client = new Socket(FileServer.LOOPBACK, server.port());
        client.setSoTimeout(20_000);
        client.getOutputStream().write(text.getBytes(ISO_8859_1));
        return client;
    }

    /** The status code, a space and the body. */
    private static String answer(Socket client) throws IOException {
        String reply = new String(client.getInputStream().readAllBytes(), ISO_8859_1);
        return reply.substring("HTTP/1.1 ".length(), "HTTP/1.1 200 ".length())
                + reply.substring(reply.indexOf("\r\n\r\n") + 4);
    }
}
