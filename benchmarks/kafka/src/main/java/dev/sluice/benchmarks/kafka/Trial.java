package dev.sluice.benchmarks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.sluice.broker.ChildJvm;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** One measurement, in a JVM of its own. */
public record Trial(String address, String group, Entry entry, Settings settings, Input warmUp, Input measured) {

    /** A fixed heap and a collector with no background threads keep the collector's choices out of the scores. */
    private static final ImmutableList<String> JVM_OPTIONS = ImmutableList.of("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC");

    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    record Input(String topic, int keys, Duration cutOff) {

        Input(Topic topic, double cutOffSeconds) {
            this(topic.name(), topic.keys(), Duration.ofMillis(Math.round(1_000 * cutOffSeconds)));
        }

        String encode() {
            return Joiner.on(',').join(topic, keys, cutOff);
        }

        static Input decode(String text) {
            List<String> fields = Splitter.on(',').splitToList(text);
            return new Input(fields.get(0), Integer.parseInt(fields.get(1)), Duration.parse(fields.get(2)));
        }
    }

    /** Returns no score if the child failed, in which case it has printed why. */
    Optional<Score> runInChild() throws IOException, InterruptedException {
        Process child = ChildJvm.command(
                        JVM_OPTIONS,
                        Trial.class.getName(),
                        address,
                        group,
                        entry.contender().name(),
                        String.valueOf(entry.threads()),
                        settings.toString(),
                        warmUp.encode(),
                        measured.encode())
                .redirectError(Redirect.INHERIT)
                .start();
        CompletableFuture.delayedExecutor(TIMEOUT.toSeconds(), TimeUnit.SECONDS).execute(child::destroyForcibly);
        try (Stream<String> lines = child.inputReader(UTF_8).lines()) {
            return lines.map(Score::decode).flatMap(Optional::stream).findFirst();
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    public static void main(String[] args) {
        Logger.getLogger("").setLevel(Level.WARNING);
        Entry entry = new Entry(Contender.valueOf(args[2]), Integer.parseInt(args[3]));
        Trial trial = new Trial(
                args[0], args[1], entry, Settings.parse(args[4]), Input.decode(args[5]), Input.decode(args[6]));
        try {
            System.out.println(trial.run().encode());
        } catch (Exception thrown) {
            Logger.getLogger("").log(Level.SEVERE, entry.name() + " has no score", thrown);
        } finally {
            Runtime.getRuntime().halt(0); // A contender's close is not measured, and can be slow.
        }
    }

    @SuppressWarnings("try") // The consumer only has to be closed.
    private Score run() throws Exception {
        Handler warming = new Handler(warmUp.keys());
        try (AutoCloseable consumer = start(warmUp, group + "-warm-up", warming)) {
            warming.await(warmUp.cutOff());
        }
        Handler handler = new Handler(measured.keys());
        start(measured, group, handler);
        return handler.await(measured.cutOff());
    }

    private AutoCloseable start(Input input, String groupId, Handler handler) {
        return entry.contender().start(new Setup(address, input.topic(), groupId, entry.threads(), settings, handler));
    }
}
