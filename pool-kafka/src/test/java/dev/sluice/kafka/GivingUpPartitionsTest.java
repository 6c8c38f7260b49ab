package dev.sluice.kafka;

import static dev.sluice.kafka.Scene.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rebalances and closing. */
class GivingUpPartitionsTest {

    @RegisterExtension
    final Scene scene = new Scene();

    private final Scene.Client client = scene.client;
    private final Semaphore release = new Semaphore(0);
    private final List<String> started = new CopyOnWriteArrayList<>();

    /** Only the last commits are made. A value that starts with "hold" waits for a release, and "bad" fails. */
    private OrderedConsumer start(ConsumerBuilder<String, String> builder) {
        return scene.manage(builder.commitInterval(Duration.ofHours(1)).start(record -> {
            started.add(record.value());
            if (record.value().startsWith("hold")) {
                release.acquire();
            }
            if (record.value().endsWith("bad")) {
                throw new IOException("on purpose");
            }
        }));
    }

    @Test
    void aRebalanceDropsQueuedRecordsAndCommitsTheRunningOneWhenItEnds() {
        OrderedConsumer consumer = start(scene.builder());
        client.send(0, 0, "a", "hold");
        client.send(0, 1, "a", "queued");
        client.send(1, 0, "a", "kept");
        eventually().until(() -> consumer.stats().inFlight() == 3 && !started.isEmpty());

        client.revoke(0, false);
        eventually().until(() -> consumer.stats().inFlight() == 2);
        release.release();

        scene.awaitCommit(0, 1);
        eventually().until(() -> consumer.stats().inFlight() == 0);
        assertEquals(List.of("hold", "kept"), started);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hold", "hold, then bad"})
    void aLateResultIsIgnoredAndItsKeyIsNotInTwoHandsWhenThePartitionComesBack(String value) {
        OrderedConsumer consumer = start(scene.builder().gracePeriod(Duration.ofMillis(10)));
        client.send(0, 7, "a", value);
        eventually().until(() -> !started.isEmpty());
        client.revoke(0, false);
        client.assign(0);
        client.send(0, 7, "a", "hold again");
        scene.awaitPolls();
        assertEquals(List.of(value), started);
        assertTrue(scene.logged("1 records still running"));

        release.release();
        eventually().until(() -> started.contains("hold again"));
        consumer.close();

        assertEquals(7, client.committed(0));
        assertEquals(List.of(value, "hold again"), started);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aRebalanceFreesAKeyThatIsHaltedOrBackingOffWithoutRunningItsLaterRecords(int tries) {
        OrderedConsumer consumer =
                start(scene.builder().tries(tries).backoff(Duration.ofHours(1), Duration.ofHours(1)));
        client.send(0, 0, "a", "bad");
        client.send(0, 1, "a", "later");
        eventually().until(() -> consumer.executor().stats().failed() == 1);

        client.revoke(0, false);
        client.assign(0);
        client.send(0, 0, "a", "mended");

        eventually().until(() -> consumer.stats().handled() == 1);
        assertEquals(List.of("bad", "mended"), started);
        assertEquals(0, client.committed(0));
        assertEquals(0, consumer.stats().halted());
    }

    @Test
    void lostPartitionsAreNeitherWaitedForNorCommitted() {
        start(scene.builder().gracePeriod(Duration.ofMinutes(2)));
        client.send(0, 0, "a", "done");
        client.send(0, 1, "a", "hold");
        eventually().until(() -> started.size() == 2);

        client.revoke(0, true);

        scene.awaitPolls();
        assertEquals(-1, client.committed(0));
        release.release();
    }

    @Test
    void aCloseFinishesTheRecordsBeforeTheLastThatStartedSoThatNoneComesTwice() throws Exception {
        OrderedConsumer consumer = start(scene.builder());
        client.send(0, 0, "a", "hold");
        client.send(0, 1, "a", "between");
        client.send(0, 2, "b", "last started");
        client.send(0, 3, "a", "after");
        eventually()
                .until(() -> consumer.stats().handled() == 1 && consumer.stats().inFlight() == 3);
        scene.awaitPolls();

        consumer.shutdown();
        eventually().until(() -> consumer.stats().inFlight() == 2);
        release.release();
        consumer.termination().get();

        assertEquals(3, client.committed(0));
        assertEquals(Set.of("hold", "between", "last started"), Set.copyOf(started));
        assertTrue(client.closed);
        assertEquals(List.of(), Sluice.pools());
    }

    @Test
    void aCloseInterruptsAHandlerAfterTheGracePeriodAndDoesNotCommitItsRecord() throws Exception {
        OrderedConsumer consumer = start(scene.builder().gracePeriod(Duration.ZERO));
        client.send(0, 3, "a", "hold");
        eventually().until(() -> !started.isEmpty());

        consumer.close();

        consumer.termination().get();
        assertEquals(3, client.committed(0));
        eventually().until(() -> !release.hasQueuedThreads());
    }

    @Test
    void theLastCommitWaitsOutARebalance() {
        OrderedConsumer consumer = start(scene.builder());
        client.send(0, 0, "a", "");
        eventually().until(() -> consumer.stats().handled() == 1);
        client.commitFailures.addAll(List.of(new RebalanceInProgressException(), new RebalanceInProgressException()));

        consumer.close();

        assertEquals(1, client.committed(0));
    }

    @Test
    void aHandlerMayCloseItsOwnConsumer() throws Exception {
        AtomicReference<OrderedConsumer> own = new AtomicReference<>();
        own.set(scene.manage(scene.builder()
                .gracePeriod(Duration.ofMinutes(2))
                .start(record -> own.get().close())));

        client.send(0, 0, "a", "");

        own.get().termination().get(20, TimeUnit.SECONDS);
        assertEquals(1, client.committed(0));
    }

    @Test
    void aHandlerThatSwallowsTheInterruptOfACloseDoesNotGetItsRecordCommitted() {
        OrderedConsumer consumer =
                scene.manage(scene.builder().gracePeriod(Duration.ZERO).start(record -> {
                    try {
                        release.acquire();
                    } catch (InterruptedException swallowed) {
                        started.add("interrupted");
                    }
                }));
        client.send(0, 3, "a", "");
        eventually().until(release::hasQueuedThreads);

        consumer.close();

        eventually().until(() -> started.contains("interrupted"));
        assertEquals(3, client.committed(0));
    }

    @Test
    void aRebalanceWaitsForAHandlerThatGoesOnPastItsRunLimit() {
        OrderedConsumer consumer = scene.manage(scene.builder()
                .gracePeriod(Duration.ofMillis(10))
                .pool(pool -> pool.deadlines(Deadlines.none().withRun(Duration.ofMillis(50))))
                .start(record -> release.acquireUninterruptibly()));
        client.send(0, 0, "a", "");
        eventually().until(() -> release.hasQueuedThreads() && scene.logged("will try"));

        client.revoke(0, false);

        eventually().until(() -> scene.logged("1 records still running"));
        release.release();
        eventually().until(() -> consumer.stats().inFlight() == 0);
    }

    @Test
    void aCallbackOfTheTerminationThatBlocksDoesNotHoldUpAClose() {
        OrderedConsumer consumer = start(scene.builder());
        consumer.termination().thenRun(release::acquireUninterruptibly);

        consumer.close();

        eventually().until(release::hasQueuedThreads);
        release.release();
    }
}
