package dev.sluice.examples.hosts;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.net.InetAddresses;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What any server must do on a Sluice pool: serve from its workers, shed overload, recover, and shut down. */
abstract class ServerContract extends PoolFixture {

    static final InetAddress LOOPBACK = InetAddresses.forString("127.0.0.1");

    private static final int REQUEST_THREADS = 3;
    private static final int CAPACITY = 8;
    private static final String HOLD = "hold";

    private final ExecutorService clients = Executors.newCachedThreadPool();
    private boolean stopped;

    /** Starts the server on {@link #LOOPBACK} and {@link #executor}, replying with {@link #answer}. */
    abstract void start() throws Exception;

    abstract void stop() throws Exception;

    /** Returns the reply, or nothing if the server turned the request away. Throws if it stays silent. */
    abstract Optional<String> call(String request) throws Exception;

    /** Workers that the server keeps for itself. */
    int threadsOfServer() {
        return 0;
    }

    /**
     * If not, a request whose first task was queued is lost when a later one is rejected, on the JDK's pool too. Such a
     * server owes an answer to its queued requests only while the pool runs and has room.
     */
    abstract boolean usesOneTaskPerRequest();

    String answer(String request) {
        if (request.equals(HOLD)) {
            hold();
        }
        return request + (isOnWorker() ? " from a worker" : " from " + Thread.currentThread());
    }

    @BeforeEach
    void startServer() throws Exception {
        createPool(REQUEST_THREADS + threadsOfServer(), CAPACITY);
        start();
    }

    @AfterEach
    void stopServer() throws Exception {
        release.countDown();
        clients.shutdownNow();
        if (!stopped) {
            stopped = true;
            stop();
        }
    }

    @Test
    void servesConcurrentRequestsFromThePoolsWorkers() throws Exception {
        makeRoom();
        List<Future<Optional<String>>> replies = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            replies.add(send("r" + i));
        }

        for (int i = 0; i < replies.size(); i++) {
            assertEquals(served("r" + i), replies.get(i).get());
        }
        assertEquals(0, pool.stats().rejected());
    }

    @Test
    void turnsRequestsAwayUnderOverloadAndThenRecovers() throws Exception {
        List<Future<Optional<String>>> running = holdEveryWorker();
        List<Future<Optional<String>>> queued = queueRequests(CAPACITY);

        assertEquals(Optional.empty(), call("excess"));
        assertTrue(pool.stats().rejections(RejectReason.FULL) > 0);

        if (!usesOneTaskPerRequest()) {
            makeRoom();
        }
        releaseAndCheck(running, queued);
        await().until(() -> pool.stats().queued() == 0);
        assertEquals(served("later"), call("later"));
    }

    @Test
    void finishesAcceptedRequestsAfterShutdownAndThePoolEnds() throws Exception {
        List<Future<Optional<String>>> running = holdEveryWorker();
        List<Future<Optional<String>>> queued = queueRequests(usesOneTaskPerRequest() ? 2 : 0);
        executor.shutdown();

        assertEquals(Optional.empty(), call("late"));
        assertTrue(pool.stats().rejections(RejectReason.SHUTDOWN) > 0);

        releaseAndCheck(running, queued);
        stopServer();
        assertTrue(executor.awaitTermination(PATIENCE_SECONDS, SECONDS));
        PoolStats stats = pool.stats();
        assertTrue(stats.completed() >= running.size() + queued.size(), stats::toString);
        assertEquals(stats.submitted(), stats.completed() + stats.rejected(), stats::toString);
    }

    void makeRoom() {
        pool.reconfigure(settings -> settings.queueCapacity(1_000));
    }

    List<Future<Optional<String>>> holdEveryWorker() throws InterruptedException {
        List<Future<Optional<String>>> replies = new ArrayList<>();
        for (int i = 0; i < REQUEST_THREADS; i++) {
            replies.add(send(HOLD));
            awaitHeld();
        }
        await().until(() -> pool.stats().active() == executor.getMaximumPoolSize());
        return replies;
    }

    List<Future<Optional<String>>> queueRequests(int count) {
        List<Future<Optional<String>>> replies = new ArrayList<>();
        while (replies.size() < count) {
            replies.add(send("queued"));
            await().until(() -> pool.stats().queued() >= replies.size());
        }
        return replies;
    }

    void releaseAndCheck(List<Future<Optional<String>>> running, List<Future<Optional<String>>> queued)
            throws Exception {
        release.countDown();
        for (Future<Optional<String>> reply : running) {
            assertEquals(served(HOLD), reply.get());
        }
        for (Future<Optional<String>> reply : queued) {
            assertEquals(served("queued"), reply.get());
        }
    }

    private Future<Optional<String>> send(String request) {
        return clients.submit(() -> call(request));
    }

    private static Optional<String> served(String request) {
        return Optional.of(request + " from a worker");
    }
}
