package dev.sluice.benchmarks.service;

import com.google.common.collect.Iterables;
import dev.sluice.benchmarks.adaptive.Postgres;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Measures the service's capacity, and then each contender at multiples of it. The module's README has the method. */
final class ServiceBenchmark {

    private static final Path REPORT = Path.of("benchmarks/service/target/results.md");
    private static final List<Integer> SWEEP = List.of(1, 2, 3, 4, 8, 32);
    private static final int SWEEP_CONNECTIONS = Collections.max(SWEEP);
    private static final Duration SWEEP_STEP = Duration.ofSeconds(3);

    /** A new application sets itself up at its first requests. */
    private static final Duration FIRST_REQUESTS = Duration.ofMillis(500);

    /** How long a load runs before it is measured. */
    private static final Duration SETTLING = Duration.ofSeconds(3);

    private final Options options;
    private final Server server;
    private final Statement maintenance;

    private ServiceBenchmark(Options options, Server server, Statement maintenance) {
        this.options = options;
        this.server = server;
        this.maintenance = maintenance;
    }

    public static void main(String[] args) throws IOException, SQLException {
        Options options = Options.parse(args);
        // The connections of one pool may still be closing while those of the next are opened.
        try (Postgres database = Postgres.start(Collections.max(options.pools()) + 2 * SWEEP_CONNECTIONS);
                Server server = new Server(database.url());
                Connection connection = DriverManager.getConnection(database.url());
                Statement maintenance = connection.createStatement()) {
            database.createPgbenchTables(1);
            String report = new ServiceBenchmark(options, server, maintenance).run();
            Files.writeString(REPORT, report);
            System.out.println("\n" + report + "\nWritten to " + REPORT);
        }
    }

    private String run() throws IOException, SQLException {
        warmUp();
        Report report = new Report(sweep(SWEEP_CONNECTIONS, SWEEP));
        System.out.println(report.describeCapacity());
        List<Double> rechecks = new ArrayList<>();
        for (int connections : options.pools()) {
            for (double load : options.loads()) {
                for (Contender contender : options.contenders()) {
                    Report.Cell cell = new Report.Cell(connections, load, contender);
                    Report.Result result = measure(cell, report.capacity());
                    report.add(cell, result);
                    System.out.println(report.row(cell, result));
                }
                rechecks.addAll(
                        sweep(connections, List.of(report.bestClients())).values());
            }
        }
        return report.toMarkdown(rechecks);
    }

    /** Gives the compiler every contender's paths, those of a refusal too. */
    private void warmUp() throws IOException, SQLException {
        Duration half = options.warmUp().dividedBy(2L * options.contenders().size());
        for (Contender contender : options.contenders()) {
            try (LoadGenerator load = start(SWEEP_CONNECTIONS, contender)) {
                double pace = load.withClients(4, half).usefulPerSecond();
                load.atRate(Math.max(1, 4 * pace), half);
            }
        }
    }

    private Map<Integer, Double> sweep(int connections, List<Integer> levels) throws IOException, SQLException {
        Map<Integer, Double> throughput = new TreeMap<>();
        try (LoadGenerator load = start(connections, Contender.TOMCAT)) {
            for (int clients : levels) {
                throughput.put(clients, load.withClients(clients, SWEEP_STEP).usefulPerSecond());
            }
        }
        return throughput;
    }

    private Report.Result measure(Report.Cell cell, double capacity) throws IOException, SQLException {
        try (LoadGenerator load = start(cell.connections(), cell.contender())) {
            double rate = cell.load() * capacity;
            load.atRate(rate, SETTLING);
            Duration serverBefore = server.cpuTime();
            Duration clientBefore = ownCpuTime();
            Tally tally = load.atRate(rate, options.measured());
            return new Report.Result(
                    tally,
                    cores(server.cpuTime().minus(serverBefore)),
                    cores(ownCpuTime().minus(clientBefore)),
                    cell.contender().isSluice()
                            ? String.valueOf(server.limiter().get("limit"))
                            : "");
        }
    }

    private LoadGenerator start(int connections, Contender contender) throws IOException, SQLException {
        InetSocketAddress address =
                server.restart(connections, Iterables.concat(contender.properties, options.properties()));
        // So that no contender inherits the dead rows of another.
        maintenance.execute("VACUUM FULL pgbench_branches, pgbench_tellers");
        LoadGenerator load = new LoadGenerator(address);
        load.withClients(1, FIRST_REQUESTS);
        return load;
    }

    private double cores(Duration cpuTime) {
        return (double) cpuTime.toNanos() / options.measured().toNanos();
    }

    private static Duration ownCpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
