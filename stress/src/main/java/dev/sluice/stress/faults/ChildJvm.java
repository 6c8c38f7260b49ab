package dev.sluice.stress.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Enums;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A JVM that runs a {@link EpisodeRunner}. */
final class ChildJvm implements AutoCloseable {

    /** For a JVM that is too broken to report its own hang. */
    private static final Duration SILENCE = Duration.ofMinutes(2);

    /** What the JVM itself prints when memory or stack runs out in an awkward place. */
    private static final Pattern JVM_REMARK =
            Pattern.compile("thrown from the UncaughtExceptionHandler|VM warning: Potentially dangerous");

    /** An outcome, and what was printed before it. */
    record Reply(Outcome outcome, List<String> lines) {}

    private final Process process;
    private final BufferedReader output;
    private final Writer input;
    private final Duration silence;

    ChildJvm(Kind kind, Jvm jvm, Duration patience) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xss512k"));
        if (kind == Kind.HEAP) { // With no TLABs, no thread has memory of its own left.
            command.addAll(List.of("-Xms24m", "-Xmx24m", "-XX:-UseTLAB"));
        }
        command.addAll(
                switch (jvm) {
                    case COLD, WARM -> List.of("-XX:TieredStopAtLevel=1");
                    case INTERPRETED -> List.of("-Xint");
                    case COMPILED ->
                        List.of(
                                "-XX:CompileCommand=quiet",
                                "-XX:CompileCommand=CompileThresholdScaling,dev.sluice.*::*,0.01");
                });
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), EpisodeRunner.class.getName()));
        command.addAll(List.of(kind.name(), Long.toString(patience.toMillis())));
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        output = process.inputReader(UTF_8);
        input = process.outputWriter(UTF_8);
        silence = SILENCE.plus(patience);
    }

    Reply ask(String request) throws IOException {
        CompletableFuture<Boolean> answered =
                new CompletableFuture<Boolean>().completeOnTimeout(false, silence.toMillis(), TimeUnit.MILLISECONDS);
        var unused = answered.thenAccept(inTime -> {
            if (!inTime) {
                process.toHandle().destroyForcibly();
            }
        });
        try {
            input.write(request + "\n");
            input.flush();
            List<String> lines = new ArrayList<>();
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                Outcome outcome = Enums.getIfPresent(Outcome.class, line).orNull();
                if (outcome != null) {
                    return new Reply(outcome, lines);
                }
                if (!line.isEmpty() && !JVM_REMARK.matcher(line).find()) {
                    lines.add(line);
                }
            }
            lines.add(0, "the JVM ended, or fell silent, with no outcome");
            return new Reply(Outcome.FAILED, lines);
        } finally {
            answered.complete(true);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
