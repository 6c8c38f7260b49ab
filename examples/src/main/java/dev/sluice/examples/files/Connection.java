package dev.sluice.examples.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request and its reply. Only the loop's thread touches it, so it has no lock. */
final class Connection {
    static final int LONGEST_REQUEST = 8192;

    private static final Pattern GET = Pattern.compile("GET (/\\S*) HTTP/1\\.[01]\r\n");

    private final ByteBuffer request = ByteBuffer.allocate(LONGEST_REQUEST);
    private final SelectionKey key;
    private final SocketChannel channel;
    private @Nullable ByteBuffer reply;

    Connection(SelectionKey key) {
        this.key = key;
        channel = (SocketChannel) key.channel();
    }

    /** Reads what has come. Once that is a whole request, gives the name of its file to {@code fetch}. */
    void read(Consumer<String> fetch) throws IOException {
        if (channel.read(request) < 0) {
            channel.close();
            return;
        }
        String text = new String(request.array(), 0, request.position(), ISO_8859_1);
        boolean whole = text.contains("\r\n\r\n");
        if (whole || !request.hasRemaining()) {
            key.interestOps(0);
            String name = whole ? nameIn(text) : null;
            if (name == null) {
                send(Reply.BAD_REQUEST);
            } else {
                fetch.accept(name);
            }
        }
    }

    private static @Nullable String nameIn(String text) {
        Matcher line = GET.matcher(text);
        try {
            // Behind an authority, a target that starts with two slashes is still only a path.
            return line.lookingAt()
                    ? new URI("//host" + line.group(1)).getPath().substring(1)
                    : null;
        } catch (URISyntaxException e) {
            return null;
        }
    }

    void send(Reply given) {
        reply = given.toBuffer();
        key.interestOps(SelectionKey.OP_WRITE);
    }

    void write() throws IOException {
        channel.write(requireNonNull(reply));
        if (!reply.hasRemaining()) {
            channel.close();
        }
    }
}
