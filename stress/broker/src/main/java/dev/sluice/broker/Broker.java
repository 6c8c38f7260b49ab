package dev.sluice.broker;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A Kafka broker in a child JVM. It listens on 127.0.0.1, and keeps its data in a temporary folder. */
public final class Broker implements AutoCloseable {

    /** The short times let a test see a member leave its group within seconds. */
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:%2$d
            listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
            advertised.listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
            controller.listener.names=CONTROLLER
            log.dirs=%3$s
            auto.create.topics.enable=false
            log.cleaner.backoff.ms=200
            log.cleaner.dedupe.buffer.size=4000000
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=1000
            group.consumer.min.session.timeout.ms=4000
            group.consumer.session.timeout.ms=4000
            group.consumer.min.heartbeat.interval.ms=500
            group.consumer.heartbeat.interval.ms=500
            """;

    private final Path folder = Files.createTempDirectory("sluice-broker");
    private final Path settings = folder.resolve("server.properties");
    private final Path output = folder.resolve("output.txt");
    private final String address;
    private final Admin admin;
    private Process process;

    /** Starts a broker, and returns once it answers. */
    public Broker() throws IOException, InterruptedException, ExecutionException {
        try (ServerSocket clients = freePort();
                ServerSocket controller = freePort()) {
            address = "127.0.0.1:" + clients.getLocalPort();
            Files.writeString(
                    settings,
                    SETTINGS.formatted(clients.getLocalPort(), controller.getLocalPort(), folder.resolve("data")));
        }
        String cluster = Uuid.randomUuid().toString();
        Process format = launch("kafka.tools.StorageTool", "format", "-t", cluster, "-c", settings.toString());
        checkState(format.waitFor() == 0, "The broker's storage was not formatted: %s", Files.readString(output));
        process = launch("kafka.Kafka", settings.toString());
        admin = Admin.create(Map.of("bootstrap.servers", address));
        awaitAnswer();
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private Process launch(String mainClass, String... arguments) throws IOException {
        // The optimizing compiler would take CPU from whatever is being tested or measured.
        List<String> options = List.of("-Xmx700m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
        return ChildJvm.command(options, mainClass, arguments)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(output.toFile()))
                .start();
    }

    private void awaitAnswer() throws InterruptedException, ExecutionException {
        admin.listTopics().names().get();
    }

    /** The value for {@code bootstrap.servers}. */
    public String address() {
        return address;
    }

    /** A client that this broker owns, and closes. */
    public Admin admin() {
        return admin;
    }

    public void createTopic(String name, int partitions, Map<String, String> topicSettings)
            throws InterruptedException, ExecutionException {
        NewTopic topic = new NewTopic(name, partitions, (short) 1).configs(topicSettings);
        admin.createTopics(List.of(topic)).all().get();
    }

    /** A new producer, which the caller closes. */
    public KafkaProducer<byte[], byte[]> newProducer(Map<String, ?> properties) {
        Map<String, Object> all = new HashMap<>(properties);
        all.put("bootstrap.servers", address);
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Kills the broker, and starts it again on the same data and ports. */
    public void restart() throws IOException, InterruptedException, ExecutionException {
        process.destroyForcibly().waitFor();
        process = launch("kafka.Kafka", settings.toString());
        awaitAnswer();
    }

    @Override
    public void close() throws IOException {
        admin.close(Duration.ZERO);
        process.destroyForcibly().onExit().join();
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
