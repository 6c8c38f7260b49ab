package dev.sluice.kafka.broker;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.broker.ChildJvm;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.common.GroupState;

/** The ledger's consumer processes. One that joins is async unless another already is. */
final class LedgerGroup implements AutoCloseable {

    private static final List<String> JVM_OPTIONS = List.of("-Xmx200m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private record Member(int number, boolean async, Process process) {}

    private final Topic topic;
    private final Protocol protocol;
    private final Path folder;
    private final LedgerBoard board;
    private final Random random;
    private final List<Member> members = new ArrayList<>();
    private int joined;

    LedgerGroup(Topic topic, Protocol protocol, Path folder, LedgerBoard board, Random random) {
        this.topic = topic;
        this.protocol = protocol;
        this.folder = folder;
        this.board = board;
        this.random = random;
    }

    int size() {
        return members.size();
    }

    void join() throws IOException {
        int number = ++joined;
        boolean async = members.stream().noneMatch(Member::async);
        Process process = ChildJvm.command(
                        JVM_OPTIONS,
                        LedgerMember.class.getName(),
                        topic.broker.address(),
                        topic.name,
                        protocol.name(),
                        folder.toString(),
                        String.valueOf(number),
                        String.valueOf(async),
                        String.valueOf(random.nextLong()))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(output(number).toFile()))
                .start();
        members.add(new Member(number, async, process));
    }

    void leave() throws IOException, InterruptedException {
        Member member = members.get(random.nextInt(size()));
        board.askToLeave(member.number());
        assertTrue(member.process().waitFor(2, TimeUnit.MINUTES), "member " + member.number() + " did not leave");
        members.remove(member);
        assertEquals(0, member.process().exitValue(), Files.readString(output(member.number())));
    }

    void kill() throws IOException, InterruptedException {
        checkAlive();
        members.remove(random.nextInt(size())).process().destroyForcibly().waitFor();
    }

    void checkAlive() throws IOException {
        for (Member member : members) {
            if (!member.process().isAlive()) {
                throw new AssertionError("a member stopped by itself: " + Files.readString(output(member.number())));
            }
        }
    }

    /** Whether the broker has given partitions to each running member, and to no other. */
    boolean isSettled() throws InterruptedException, ExecutionException {
        ConsumerGroupDescription group = topic.group();
        var running = members.stream().map(Member::number).collect(toImmutableSet());
        var owners = group.members().stream()
                .filter(member -> !member.assignment().topicPartitions().isEmpty())
                .map(member -> Integer.valueOf(member.clientId()))
                .collect(toImmutableSet());
        return group.groupState() == GroupState.STABLE && owners.equals(running);
    }

    /** What each process that ever joined has written down. */
    List<List<LedgerEntry>> entries() throws IOException {
        List<List<LedgerEntry>> entries = new ArrayList<>();
        for (int number = 1; number <= joined; number++) {
            entries.add(LedgerEntry.readAll(LedgerEntry.file(folder, number)));
        }
        return entries;
    }

    private Path output(int number) {
        return folder.resolve("output-" + number + ".txt");
    }

    @Override
    public void close() {
        members.forEach(member -> member.process().destroyForcibly().onExit().join());
    }
}
