package dev.sluice.kafka.broker;

import com.google.common.base.Stopwatch;
import dev.sluice.kafka.broker.LedgerRun.Event;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Follows records through three consumer processes that join, leave and are killed, and through a restart of the broker.
 *
 * <p>The short form has one round of events, under a protocol that the seed picks. With more records, as in {@code
 * -Dledger.records=1000000}, each protocol gets that many, and several rounds. {@code -Dledger.seed} replays the events,
 * their points and their victims, though not the timing of threads.
 */
@OnBroker
@Isolated("It restarts the shared broker.")
@Execution(ExecutionMode.SAME_THREAD)
class LedgerTest {

    private static final int SHORT_FORM = 30_000;
    private static final int RECORDS = Integer.getInteger("ledger.records", SHORT_FORM);
    private static final long SEED = Long.getLong("ledger.seed", new Random().nextLong());
    private static final int ROUNDS = RECORDS > SHORT_FORM ? Math.max(2, RECORDS / 250_000) : 1;

    static List<Protocol> protocols() {
        List<Protocol> all = List.of(Protocol.values());
        return RECORDS > SHORT_FORM ? all : List.of(all.get(Math.floorMod(SEED, all.size())));
    }

    @ParameterizedTest
    @MethodSource("protocols")
    @Timeout(value = 1, unit = TimeUnit.HOURS) // Each step has a shorter limit of its own.
    void noRecordIsLostAndNoKeyIsOutOfOrderOrInTwoHands(
            Protocol protocol, Topic topic, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        System.out.printf("Ledger, %s: -Dledger.records=%d -Dledger.seed=%d%n", protocol, RECORDS, SEED);
        Stopwatch time = Stopwatch.createStarted();
        Random random = new Random(SEED + protocol.ordinal());
        List<Event> events = plan(random);

        try (LedgerRun run = new LedgerRun(topic, protocol, folder, random)) {
            LedgerAudit audit = run.run(RECORDS, events);

            System.out.printf(
                    "  %,d records, %,d duplicates, %d events, %s%n", RECORDS, audit.duplicates(), events.size(), time);
            audit.check();
        }
    }

    /** Each round fills the group to three, and leaves it with one. */
    private static List<Event> plan(Random random) {
        List<Event> events = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            events.addAll(Collections.nCopies(round == 0 ? 1 : 2, Event.JOIN));
            List<Event> upsets = Arrays.asList(Event.LEAVE, Event.KILL, Event.RESTART_BROKER);
            Collections.shuffle(upsets, random);
            events.addAll(upsets);
        }
        return events;
    }
}
