package dev.sluice.clock;

import static dev.sluice.api.DeadlineException.Kind.QUEUE;
import static dev.sluice.api.DeadlineException.Kind.RUN;
import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.assertPassed;
import static dev.sluice.support.Fixture.failureOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.ManualClock;
import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock as users have it: nothing here polls or waits after an advance. */
@SuppressWarnings("FutureReturnValueIgnored")
class ManualClockTest {

    private static final Duration WEEK = Duration.ofDays(7);

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ManualClock clock = new ManualClock(Instant.EPOCH, PATIENCE);
    private final List<String> events = new CopyOnWriteArrayList<>();

    private ScheduledPool pool(Sluice.Builder builder) {
        return fixture.manage(builder.clock(clock).buildScheduled());
    }

    private ScheduledPool pool(int threads) {
        return pool(Sluice.builder("p").threads(threads));
    }

    private Runnable record(String name) {
        return () -> events.add(name + "@" + Duration.between(Instant.EPOCH, clock.instant()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void weekOfHourlyRunsSeesEachHourInTurn(boolean threadPerTask) {
        Sluice.Builder builder = Sluice.builder("p").threads(4);
        ScheduledPool pool = pool(threadPerTask ? Internals.threadPerTask(builder) : builder);
        pool.scheduleAtFixedRate(record("run"), HOUR, HOUR);

        clock.advance(WEEK);

        assertEquals(
                IntStream.rangeClosed(1, 168)
                        .mapToObj(hour -> "run@" + Duration.ofHours(hour))
                        .toList(),
                events);
        assertEquals(Instant.EPOCH.plus(WEEK), clock.instant());
    }

    @Test
    void timerFiresAtItsNanosecondAndNotBefore() {
        pool(1).schedule(record("due"), HOUR);

        clock.advance(HOUR.minusNanos(1));
        assertEquals(List.of(), events);
        clock.advance(Duration.ofNanos(1));
        assertEquals(List.of("due@PT1H"), events);
    }

    @Test
    void whatTasksSubmitAndScheduleInAnyOfItsPoolsIsFinishedInOrder() {
        ScheduledPool first = pool(2);
        ScheduledPool second = pool(2);
        Lane lane = second.lane("lane", settings -> {});
        first.schedule(record("last"), HOUR);
        first.execute(() -> first.schedule(
                () -> lane.execute(() -> {
                    record("lane").run();
                    second.schedule(record("nested"), MINUTE);
                }),
                MINUTE));

        clock.advance(HOUR);

        assertEquals(List.of("lane@PT1M", "nested@PT2M", "last@PT1H"), events);
    }

    @Test
    void deadlinesPassForATaskThatWasBlockedAlreadyAndForThoseBehindIt() throws Exception {
        Pool pool = pool(1);
        Gate gate = fixture.gate();
        Future<?> running = pool.submitWithin(Deadlines.running(HOUR), Executors.callable(gate));
        gate.awaitArrivals(1);
        CompletableFuture<Integer> queued = pool.supplyWithin(Deadlines.inQueue(MINUTE), () -> 1);
        queued.whenComplete((result, failure) -> record("expired").run());

        clock.advance(HOUR.minusNanos(1));
        assertEquals(List.of("expired@PT1M"), events);
        assertPassed(QUEUE, queued);
        assertFalse(running.isDone());

        clock.advance(Duration.ofNanos(1));
        assertTrue(running.isDone());
        assertPassed(RUN, running);
    }

    @Test
    void idleThreadsExitOnlyWhenTheClockSaysSo() {
        Pool pool = pool(Sluice.builder("p").coreThreads(0).maxThreads(1).keepAlive(Duration.ofMillis(1)));
        pool.execute(NOTHING);

        clock.advance(Duration.ofNanos(999_999));
        assertEquals(1, pool.stats().threads());
        clock.advance(Duration.ofNanos(1));
        assertEquals(0, pool.stats().threads());
    }

    @Test
    void dueTaskThatStaysBlockedFailsTheCallWithADump() throws Exception {
        ManualClock impatient = new ManualClock(Instant.EPOCH, Duration.ofSeconds(2));
        ScheduledPool pool =
                fixture.manage(Sluice.builder("jobs").clock(impatient).buildScheduled());
        Gate gate = fixture.gate();
        pool.schedule(gate, MINUTE);

        assertMentions(
                assertThrows(IllegalStateException.class, () -> impatient.advance(HOUR)),
                "1970-01-01T00:01:00Z",
                "PT2S",
                "jobs",
                "Gate.run");
    }

    @Test
    void dueTimerThatGetsNoThreadFailsTheCall() throws Exception {
        ManualClock impatient = new ManualClock(Instant.EPOCH, Duration.ofSeconds(2));
        ScheduledPool pool = fixture.manage(
                Sluice.builder("jobs").threads(1).clock(impatient).buildScheduled());
        fixture.occupy(pool, 1);
        pool.schedule(NOTHING, MINUTE);

        assertMentions(assertThrows(IllegalStateException.class, () -> impatient.advance(HOUR)), "has not finished");
    }

    @Test
    void pausedPoolHoldsUpNoAdvance() {
        ScheduledPool pool = pool(1);
        pool.schedule(record("late"), MINUTE);
        pool.pause();
        clock.advance(HOUR);
        pool.resume();
        clock.advance(Duration.ZERO);

        assertEquals(List.of("late@PT1H"), events);
    }

    @Test
    void clockMovesOnlyItsOwnPools() {
        ManualClock other = new ManualClock();
        pool(1).schedule(record("due"), MINUTE);
        fixture.manage(Sluice.builder("other").clock(other).buildScheduled()).schedule(() -> events.add("other"), HOUR);

        other.advance(HOUR);

        assertEquals(List.of("other"), events);
        assertEquals(Instant.EPOCH, clock.instant());
    }

    @Test
    void timeoutsOfTheTestsOwnThreadTakeRealTime() throws Exception {
        ScheduledPool pool = pool(1);
        Future<?> never = pool.schedule(NOTHING, HOUR);

        assertThrows(TimeoutException.class, () -> never.get(1, TimeUnit.MILLISECONDS));
        assertFalse(pool.awaitTermination(1, TimeUnit.MILLISECONDS));
    }

    @Test
    void taskMaySkipTimeButNotAdvanceIt() {
        ScheduledPool pool = pool(1);
        pool.scheduleWithFixedDelay(
                () -> {
                    record("run").run();
                    clock.skip(MINUTE);
                },
                HOUR,
                HOUR);
        Future<?> advancing = pool.submit(() -> clock.advance(MINUTE));

        clock.advance(Duration.ofHours(3));

        assertEquals(List.of("run@PT1H", "run@PT2H1M"), events);
        assertMentions(failureOf(advancing), "wait for itself");
    }

    @Test
    void itIsAClockInAnyZone() {
        Clock tokyo = clock.withZone(ZoneId.of("Asia/Tokyo"));
        clock.advance(HOUR);

        assertEquals(LocalTime.of(10, 0), LocalTime.now(tokyo));
        assertSame(clock, pool(1).clock());
    }

    @Test
    void badInputIsRefused() {
        assertMentions(assertThrows(IllegalArgumentException.class, () -> clock.advance(MINUTE.negated())), "PT-1M");
        assertThrows(IllegalArgumentException.class, () -> clock.skip(Duration.ofDays(100_000)));
        Sluice.Builder builder = Sluice.builder("p").clock(clock).queue(new LinkedBlockingQueue<>());
        assertMentions(assertThrows(IllegalArgumentException.class, builder::build), "clock(...)");
    }

    @Test
    void advanceWaitsForTheCancelActionOfATaskThatOverruns() throws Exception {
        CompletableFuture<Boolean> query = new CompletableFuture<>();
        Pool pool = pool(1);
        pool.submitWithin(Deadlines.running(MINUTE), () -> Sluice.onCancel(() -> query.complete(true), query::join));

        clock.advance(MINUTE);

        assertTrue(query.isDone());
    }

    @Test
    void blockedSubmitterKeepsItsTaskWhileTheClockStandsStill() throws Exception {
        Pool pool = pool(
                Sluice.builder("p").threads(1).queueCapacity(0).onReject(RejectHandler.block(Duration.ofMillis(20))));
        fixture.occupy(pool, 1);

        assertThrows(
                RejectedExecutionException.class,
                () -> pool.submitWithin(Deadlines.inQueue(Duration.ofMillis(1)), () -> 1));
    }
}
