package dev.sluice.examples.files;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.net.InetAddresses;
import dev.sluice.Sluice;
import dev.sluice.api.Completions;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.RejectedExecutionException;

/**
 * Serves a folder over HTTP on 127.0.0.1. One thread does all the networking and never waits for the disk: it posts
 * each read to a pool, and is woken when results are ready.
 *
 * <p>It is an example: it holds each reply in memory, and has no time limit on a client.
 */
public final class FileServer {
    static final InetAddress LOOPBACK = InetAddresses.forString("127.0.0.1");

    private final Shelf shelf;
    private final Selector selector;
    private final ServerSocketChannel listener;
    private final Completions reads;
    private volatile boolean stopped;

    /** Listens on a free port. With {@code mostReads} under way, it answers 503. */
    FileServer(Path folder, Lane pool, int mostReads) throws IOException {
        shelf = new Shelf(folder);
        selector = Selector.open();
        reads = pool.completions(mostReads, selector::wakeup);
        listener = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
        listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    }

    /** Takes the folder to serve, and runs until the process is ended. */
    public static void main(String[] args) throws IOException {
        checkArgument(args.length == 1, "there are %s arguments, but must be one: the folder to serve", args.length);
        try (Pool pool = Sluice.builder("disk").threads(16).build()) {
            FileServer server = new FileServer(Path.of(args[0]), pool, 64);
            System.out.println("Serving " + args[0] + " at http://127.0.0.1:" + server.port() + "/");
            server.serve();
        }
    }

    int port() {
        return listener.socket().getLocalPort();
    }

    /** The event loop. It returns after {@link #stop}, with every socket closed. */
    void serve() throws IOException {
        try (selector) {
            try {
                while (!stopped) {
                    selector.select(this::onReady);
                    reads.drain();
                }
            } finally {
                selector.keys().forEach(FileServer::hangUp);
            }
        }
    }

    void stop() {
        stopped = true;
        selector.wakeup();
    }

    private void onReady(SelectionKey key) {
        if (!(key.attachment() instanceof Connection connection)) {
            accept();
            return;
        }
        try {
            if (key.isReadable()) {
                connection.read(name -> fetch(name, connection));
            } else {
                connection.write();
            }
        } catch (IOException clientHasGone) {
            hangUp(key);
        }
    }

    private void accept() {
        try {
            SocketChannel client = listener.accept();
            if (client != null) {
                SelectionKey key = client.configureBlocking(false).register(selector, SelectionKey.OP_READ);
                key.attach(new Connection(key));
            }
        } catch (IOException e) {
            System.err.println("Could not accept a connection: " + e);
        }
    }

    private void fetch(String name, Connection connection) {
        try {
            var unused = reads.post(
                    () -> shelf.read(name), (reply, failure) -> connection.send(reply == null ? Reply.FAILED : reply));
        } catch (RejectedExecutionException e) {
            connection.send(Reply.BUSY);
        }
    }

    private static void hangUp(SelectionKey key) {
        try {
            key.channel().close();
        } catch (IOException e) {
            System.err.println("Could not close a connection: " + e);
        }
    }
}
