package dev.sluice.benchmarks.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * The child JVM of a {@link Server}. For each line of input it starts a new {@link Bank} with those arguments, and prints
 * its port. The next line closes that one. So each starts afresh, but on compiled code and open connections.
 */
final class ServerMain {

    private ServerMain() {}

    /** The argument is the database's address. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1); // Or the parent might wait for its reply for ever.
        });
        PrintStream replies = System.out;
        System.setOut(System.err);
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        HikariDataSource pool = null;
        ConfigurableApplicationContext application = null;
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            if (application != null) {
                application.close();
            }
            String[] arguments = line.split(" ", -1);
            int connections = Integer.parseInt(arguments[0]);
            if (pool != null && pool.getMaximumPoolSize() != connections) {
                pool.close();
                pool = null;
            }
            pool = pool == null ? filledPool(args[0], connections) : pool;
            application = start(pool, arguments);
            replies.println(application.getEnvironment().getProperty("local.server.port"));
        }
        System.exit(0); // The input ends if the parent dies, and Tomcat's threads are not daemons.
    }

    private static ConfigurableApplicationContext start(HikariDataSource pool, String[] arguments) {
        return new SpringApplicationBuilder(Bank.class)
                .initializers(context -> context.getBeanFactory().registerSingleton("dataSource", pool))
                .run(arguments);
    }

    private static HikariDataSource filledPool(String url, int connections) throws InterruptedException {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(connections);
        config.setConnectionInitSql("SET synchronous_commit = off"); // Keeps the disk's speed out of the results.
        HikariDataSource pool = new HikariDataSource(config);
        while (pool.getHikariPoolMXBean().getTotalConnections() < connections) {
            Thread.sleep(10);
        }
        return pool;
    }
}
