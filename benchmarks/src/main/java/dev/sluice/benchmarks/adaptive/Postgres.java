package dev.sluice.benchmarks.adaptive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import com.google.common.net.InetAddresses;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** A throwaway server of Debian's PostgreSQL, on a free port of 127.0.0.1 and in a temporary folder. */
public final class Postgres implements AutoCloseable {

    private static final File VERSIONS = new File("/usr/lib/postgresql");
    private static final String HOST = "127.0.0.1";
    private static final String USER = "postgres";

    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    /** Waits for the end of its input, which comes even if this JVM is killed and runs no shutdown hook. */
    private static final String CLEAN_UP =
            "trap '' INT TERM HUP; folder=$1; shift; read -r _; \"$@\"; rm -rf \"$folder\"";

    private final Path programs;
    private final Path folder;
    private final int port;
    private final Process cleaner;

    private Postgres() throws IOException {
        programs = newestPrograms();
        port = freePort();
        folder = Files.createTempDirectory("sluice-postgres");
        cleaner = new ProcessBuilder(ImmutableList.<String>builder()
                        .add("sh", "-c", CLEAN_UP, "sh", folder.toString())
                        .addAll(command("pg_ctl", "stop", "-D", "data", "-m", "immediate"))
                        .build())
                .directory(folder.toFile())
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start();
    }

    /** Starts a server with default settings that accepts this many clients. It stops when closed, or with the JVM. */
    public static Postgres start(int maxConnections) throws IOException {
        Postgres server = new Postgres();
        try {
            server.launch(maxConnections);
            return server;
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** The JDBC address, with the user in it. There is no password. */
    public String url() {
        return "jdbc:postgresql://" + HOST + ":" + port + "/postgres?user=" + USER;
    }

    /** Makes pgbench's tables, with a branch, 10 tellers and 100,000 accounts for each unit of scale. */
    public void createPgbenchTables(int scale) throws IOException {
        run("pgbench", "-i", "-q", "-s", String.valueOf(scale), "-h", HOST, "-p", String.valueOf(port), "-U", USER);
    }

    /** Stops the server and deletes its folder. */
    @Override
    public void close() throws IOException {
        cleaner.getOutputStream().close();
        cleaner.onExit().join();
    }

    private void launch(int maxConnections) throws IOException {
        if (ROOT) {
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
        }
        run("initdb", "-D", "data", "-A", "trust", "-U", USER, "--no-sync", "--no-locale", "-E", "UTF8");
        String settings = "-c listen_addresses=" + HOST + " -c port=" + port + " -c unix_socket_directories=''"
                + " -c max_connections=" + maxConnections;
        run("pg_ctl", "start", "-D", "data", "-l", "server.log", "-o", settings);
    }

    private void run(String program, String... arguments) throws IOException {
        Process process = new ProcessBuilder(command(program, arguments))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            Path log = folder.resolve("server.log");
            throw new IOException(program + " failed:\n" + output + (Files.exists(log) ? Files.readString(log) : ""));
        }
    }

    private List<String> command(String program, String... arguments) {
        return ImmutableList.<String>builder()
                .addAll(ROOT ? List.of("runuser", "-u", USER, "--") : List.of())
                .add(programs.resolve(program).toString())
                .add(arguments)
                .build();
    }

    private static Path newestPrograms() throws IOException {
        return Arrays.stream(Objects.requireNonNullElse(VERSIONS.listFiles(), new File[0]))
                .filter(version -> version.getName().matches("[0-9]+") && new File(version, "bin/initdb").exists())
                .max(Comparator.comparingInt(version -> Integer.parseInt(version.getName())))
                .map(version -> version.toPath().resolve("bin"))
                .orElseThrow(() ->
                        new IOException("There is no server in " + VERSIONS + ". Install the package postgresql."));
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddresses.forString(HOST))) {
            return socket.getLocalPort();
        }
    }
}
