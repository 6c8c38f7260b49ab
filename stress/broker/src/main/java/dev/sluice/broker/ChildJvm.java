package dev.sluice.broker;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs a main class in a JVM that has this one's class path, and that ends when this one does. */
public final class ChildJvm {

    private ChildJvm() {}

    /** The caller must leave the process's standard input as it is: a pipe, and open. */
    public static ProcessBuilder command(List<String> jvmOptions, String mainClass, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.addAll(List.of("-Djava.net.preferIPv4Stack=true", "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(ChildJvm.class.getName(), mainClass));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Thread watcher = new Thread(ChildJvm::haltWithParent, "parent-watcher");
        watcher.setDaemon(true);
        watcher.start();
        Object rest = Arrays.copyOfRange(arguments, 1, arguments.length);
        Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, rest);
    }

    /** The pipe closes even if the parent is killed, when no shutdown hook would run. */
    private static void haltWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException closed) {
            // It means the same as the end of the input.
        }
        Runtime.getRuntime().halt(1);
    }
}
