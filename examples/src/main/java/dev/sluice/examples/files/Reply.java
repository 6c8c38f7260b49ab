package dev.sluice.examples.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;

/** An HTTP response, ready to send. */
final class Reply {
    static final Reply BAD_REQUEST = empty("400 Bad Request");
    static final Reply TOO_LARGE = empty("403 File Too Large");
    static final Reply NOT_FOUND = empty("404 Not Found");
    static final Reply FAILED = empty("500 Internal Server Error");
    static final Reply BUSY = empty("503 Service Unavailable");

    private final byte[] bytes;

    Reply(String status, byte[] body) {
        String head = "HTTP/1.1 " + status + "\r\nContent-Length: " + body.length
                + "\r\nContent-Type: application/octet-stream\r\nConnection: close\r\n\r\n";
        bytes = Bytes.concat(head.getBytes(US_ASCII), body);
    }

    private static Reply empty(String status) {
        return new Reply(status, new byte[0]);
    }

    ByteBuffer toBuffer() {
        return ByteBuffer.wrap(bytes);
    }
}
