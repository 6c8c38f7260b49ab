package dev.sluice.benchmarks.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends deposits from one thread, with as little CPU as it can, since it shares the machine with what it measures. It
 * reads only as much HTTP as the {@link Bank} speaks. Requests stay in flight from one call to the next.
 */
final class LoadGenerator implements AutoCloseable {

    /** A client hangs up after this long. */
    static final Duration PATIENCE = Duration.ofSeconds(1);

    private static final int STATUS_AT = "HTTP/1.1 ".length();

    private final InetSocketAddress server;
    private final Selector selector = Selector.open();
    private final ByteBuffer input = ByteBuffer.allocate(4096);
    private final Deque<Connection> idle = new ArrayDeque<>();

    /** Oldest request first. */
    private final Set<Connection> busy = new LinkedHashSet<>();

    /** Seeded, so that every contender gets the same schedule. */
    private final SplittableRandom gaps = new SplittableRandom(1);

    private Tally tally = new Tally(Duration.ZERO);
    private int sent;

    LoadGenerator(InetSocketAddress server) throws IOException {
        this.server = server;
    }

    /** An open loop: Poisson arrivals, each sent when it is due, whatever has become of the others. */
    Tally atRate(double perSecond, Duration length) throws IOException {
        tally = new Tally(length);
        long due = System.nanoTime();
        long end = due + length.toNanos();
        for (long now = due; now - end < 0; now = System.nanoTime()) {
            for (; due - now <= 0; due += (long) (gaps.nextExponential() * 1e9 / perSecond)) {
                send(due);
            }
            poll(due - System.nanoTime());
        }
        return tally;
    }

    /** A closed loop: each client sends its next request when its last has ended. */
    Tally withClients(int clients, Duration length) throws IOException {
        tally = new Tally(length);
        long end = System.nanoTime() + length.toNanos();
        for (long now = System.nanoTime(); now - end < 0; now = System.nanoTime()) {
            for (int free = clients - busy.size(); free > 0; free--) {
                send(now);
            }
            poll(Math.min(end - now, PATIENCE.toNanos()));
        }
        return tally;
    }

    private void send(long due) throws IOException {
        Connection connection = idle.isEmpty() ? new Connection() : idle.pop();
        connection.due = due;
        busy.add(connection);
        connection.writeOnceConnected();
    }

    private void poll(long nanos) throws IOException {
        long millis = NANOSECONDS.toMillis(nanos);
        if (millis > 0) {
            selector.select(LoadGenerator::onReady, millis);
        } else { // A selector waits only whole milliseconds, which would send requests late.
            LockSupport.parkNanos(nanos);
            selector.selectNow(LoadGenerator::onReady);
        }
        while (!busy.isEmpty()) {
            Connection oldest = busy.iterator().next();
            if (System.nanoTime() - oldest.due <= PATIENCE.toNanos()) {
                break;
            }
            oldest.end(0, false);
        }
    }

    private static void onReady(SelectionKey key) {
        Connection connection = (Connection) key.attachment();
        if (key.isConnectable()) {
            connection.writeOnceConnected();
        } else {
            connection.read();
        }
    }

    @Override
    public void close() throws IOException {
        for (SelectionKey key : selector.keys()) {
            key.channel().close();
        }
        selector.close();
    }

    /** Carries one request at a time. */
    private final class Connection {
        private final SocketChannel channel = SocketChannel.open();
        private final SelectionKey key;
        private String head = "";

        /** When the request was due to be sent. Its latency counts from then. */
        long due;

        Connection() throws IOException {
            key = channel.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT, this);
            channel.connect(server);
        }

        void writeOnceConnected() {
            try {
                if (channel.finishConnect()) {
                    String request = "POST /deposits/" + (sent++ % Bank.ACCOUNTS + 1)
                            + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n";
                    channel.write(ByteBuffer.wrap(request.getBytes(ISO_8859_1))); // It fits an empty socket buffer.
                    key.interestOps(SelectionKey.OP_READ);
                }
            } catch (IOException e) {
                end(0, false);
            }
        }

        void read() {
            try {
                if (channel.read(input.clear()) < 0) {
                    end(0, false);
                    return;
                }
            } catch (IOException e) {
                end(0, false);
                return;
            }
            head += new String(input.array(), 0, input.position(), ISO_8859_1);
            if (head.contains("\r\n\r\n")) {
                end(
                        Integer.parseInt(head, STATUS_AT, STATUS_AT + 3, 10),
                        head.contains("Content-Length: 0\r\n") && !head.contains("Connection: close"));
            }
        }

        /** The status is 0 if there was no answer. */
        void end(int status, boolean reusable) {
            long latency = System.nanoTime() - due;
            if (!busy.remove(this)) {
                idle.remove(this); // The server has closed it between requests.
            } else if (latency > PATIENCE.toNanos()) {
                tally.addLate();
            } else {
                tally.addAnswer(status, latency);
            }
            head = "";
            if (reusable) {
                idle.push(this);
                return;
            }
            try {
                channel.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
