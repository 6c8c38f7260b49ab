package dev.sluice.benchmarks.kafka;

import dev.sluice.broker.Broker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** Starts a broker, fills its topics, and measures each contender on each row. */
public final class KafkaBenchmark {

    private static final Path PUBLISHED = Path.of("benchmarks", "kafka", "results.md");

    /** As a multiple of the ideal time. */
    private static final double CUT_OFF = 1.6;

    private final Options options;
    private final Broker broker;
    private final Map<String, Topic> topics = new HashMap<>();
    private int groups;

    private KafkaBenchmark(Options options, Broker broker) {
        this.options = options;
        this.broker = broker;
    }

    public static void main(String[] args) throws IOException, InterruptedException, ExecutionException {
        Logger.getLogger("").setLevel(Level.SEVERE);
        Options options = Options.parse(args);
        List<Result> results = new ArrayList<>();
        try (Broker broker = new Broker()) {
            KafkaBenchmark benchmark = new KafkaBenchmark(options, broker);
            for (Row row : options.rows()) {
                results.addAll(benchmark.measure(row));
            }
        }
        if (!options.tune()) {
            String report = Report.of(options, results);
            System.out.print("\n" + report);
            if (options.publish()) {
                Files.writeString(PUBLISHED, report);
            }
        }
        System.exit(results.stream().anyMatch(Result::failed) ? 1 : 0);
    }

    private List<Result> measure(Row row) throws IOException, InterruptedException, ExecutionException {
        List<Result> results = new ArrayList<>();
        for (Entry entry : options.entries(row)) {
            for (Settings settings : options.settings(entry, row)) {
                results.add(new Result(row, entry, settings, new ArrayList<>()));
            }
        }
        // The contenders take turns, so that a drift in the machine's speed falls on them all.
        for (int jvm = 0; jvm < options.jvms(); jvm++) {
            for (Result result : results) {
                String group = "group-" + groups++;
                Optional<Score> score = new Trial(
                                broker.address(),
                                group,
                                result.entry(),
                                result.settings(),
                                warmUp(row),
                                input(row, result.entry()))
                        .runInChild();
                result.scores().add(score);
                print(
                        new Result(row, result.entry(), result.settings(), List.of(score)),
                        "%,9d committed".formatted(committed(group)));
            }
        }
        if (options.jvms() > 1) {
            results.forEach(result -> print(result, "median (range)"));
        }
        return results;
    }

    /** Empty rows turn on the compiler's work, so they get longer. */
    private Trial.Input warmUp(Row row) throws InterruptedException, ExecutionException {
        Row like = new Row(Keys.UNIFORM, row.isEmpty() ? Work.EMPTY : Work.ONE_MS);
        double seconds = options.seconds() * (row.isEmpty() ? 0.4 : 0.15);
        return new Trial.Input(topic("warm-up-", like, options.threads(), seconds), seconds);
    }

    /** More threads get a longer topic. They would end the usual one in a fraction of a second, and measure their start. */
    private Trial.Input input(Row row, Entry entry) throws InterruptedException, ExecutionException {
        int threads = row.isBoundByThreads() ? Math.max(entry.threads(), options.threads()) : options.threads();
        return new Trial.Input(topic("", row, threads, options.seconds()), CUT_OFF * options.seconds());
    }

    private Topic topic(String prefix, Row row, int threads, double seconds)
            throws InterruptedException, ExecutionException {
        String name = prefix + row.name() + "-" + threads;
        Topic topic = topics.get(name);
        if (topic == null) {
            topic = Topic.fill(broker, name, new Workload(row, threads, seconds, options.seed()));
            topics.put(name, topic);
            System.out.printf("%s has %,d records%n", name, topic.records());
        }
        return topic;
    }

    /** Shows that commits were on. It is not the count of finished records, since the child ends abruptly. */
    private long committed(String group) throws InterruptedException, ExecutionException {
        return broker.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    private static void print(Result result, String note) {
        System.out.printf(
                "%-16s %-16s %10s records/s %7s us CPU %6s of limit %s  %s%n",
                result.row().name(),
                result.entry().name(),
                result.describeRate(),
                result.describeCpu(),
                result.row().isEmpty() ? "-" : result.describeShare(),
                note,
                result.settings());
    }
}
