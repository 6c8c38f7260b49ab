package dev.sluice.examples.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class GrpcTest extends ServerContract {

    /** gRPC logs a stack trace for each rejection. Held here, because a logger that is collected loses its level. */
    private static final Logger LOG = Logger.getLogger("io.grpc");

    private static final MethodDescriptor<String, String> ANSWER = MethodDescriptor.newBuilder(new Text(), new Text())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("Host/Answer")
            .build();

    private Server server;
    private ManagedChannel channel;

    @Override
    void start() throws IOException {
        LOG.setLevel(Level.SEVERE);
        ServerServiceDefinition service = ServerServiceDefinition.builder("Host")
                .addMethod(ANSWER, ServerCalls.asyncUnaryCall((request, replies) -> {
                    replies.onNext(answer(request));
                    replies.onCompleted();
                }))
                .build();
        server = NettyServerBuilder.forAddress(new InetSocketAddress(LOOPBACK, 0))
                .executor(executor)
                .addService(service)
                .build()
                .start();
        channel = NettyChannelBuilder.forAddress(new InetSocketAddress(LOOPBACK, server.getPort()))
                .usePlaintext()
                .disableRetry()
                .build();
    }

    @Override
    void stop() throws InterruptedException {
        assertTrue(channel.shutdownNow().awaitTermination(PATIENCE_SECONDS, SECONDS));
        assertTrue(server.shutdownNow().awaitTermination(PATIENCE_SECONDS, SECONDS));
    }

    @Override
    Optional<String> call(String request) {
        try {
            CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(PATIENCE_SECONDS, SECONDS);
            return Optional.of(ClientCalls.blockingUnaryCall(channel, ANSWER, options, request));
        } catch (StatusRuntimeException e) {
            assertNotEquals(Status.Code.DEADLINE_EXCEEDED, e.getStatus().getCode());
            return Optional.empty();
        }
    }

    @Override
    boolean usesOneTaskPerRequest() {
        return false;
    }

    @Test
    void stoppingTheServerBeforeThePoolServesEveryAcceptedCall() throws Exception {
        makeRoom();
        var running = holdEveryWorker();
        var queued = queueRequests(5);
        server.shutdown();

        releaseAndCheck(running, queued);
        assertTrue(server.awaitTermination(PATIENCE_SECONDS, SECONDS));
        pool.close();
        assertEquals(0, pool.stats().failed());
    }

    private static final class Text implements MethodDescriptor.Marshaller<String> {

        @Override
        public InputStream stream(String value) {
            return new ByteArrayInputStream(value.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream stream) {
            try {
                return new String(stream.readAllBytes(), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
