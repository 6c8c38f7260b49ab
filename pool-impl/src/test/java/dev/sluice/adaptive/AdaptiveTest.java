package dev.sluice.adaptive;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.assertTerminates;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Growth;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.Sizing;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** That each executor enforces its adaptive limit. The simulations in {@code internal.adaptive} test which it finds. */
class AdaptiveTest {

    private static final int START = Math.max(4, Sizing.cpuBound());
    private static final int MAX = START + 20;

    @RegisterExtension
    final Fixture test = new Fixture();

    enum Kind {
        POOL,
        THREAD_PER_TASK,
        PLUGGED_IN_QUEUE,
        PRIORITIES,
        LANE,
        KEYED
    }

    private record Subject(Pool pool, Executor executor, Monitored monitored, Consumer<AdaptiveMode> switchTo) {
        int limit() {
            return monitored.stats().limit();
        }
    }

    private Subject open(Kind kind, AdaptiveMode mode) {
        Sluice.Builder builder = Internals.builder("p", test.clock(), 4)
                .threadFactory(test.threads())
                .maxThreads(MAX)
                .growth(Growth.THREADS_FIRST);
        if (kind == Kind.LANE) {
            Pool pool = test.build(builder);
            Lane lane = pool.lane("lane", settings -> settings.adaptive(mode));
            return new Subject(pool, lane, lane, next -> lane.reconfigure(settings -> settings.adaptive(next)));
        }
        if (kind == Kind.KEYED) {
            Pool pool = test.build(builder);
            KeyedExecutor<Integer> keyed = pool.keyed("keys", settings -> settings.adaptive(mode));
            AtomicInteger keys = new AtomicInteger();
            return new Subject(
                    pool,
                    task -> keyed.execute(keys.incrementAndGet(), task),
                    keyed,
                    next -> keyed.reconfigure(settings -> settings.adaptive(next)));
        }
        builder.adaptive(mode);
        Pool pool = test.build(
                switch (kind) {
                    case THREAD_PER_TASK -> Internals.threadPerTask(builder);
                    case PLUGGED_IN_QUEUE -> builder.queue(new LinkedBlockingQueue<>());
                    case PRIORITIES -> builder.priorities();
                    default -> builder;
                });
        return new Subject(pool, pool, pool, next -> pool.reconfigure(settings -> settings.adaptive(next)));
    }

    private Gate flood(Subject subject) {
        Gate gate = test.gate();
        for (int i = 0; i < 2 * MAX; i++) {
            subject.executor.execute(gate);
        }
        return gate;
    }

    private void advanceUntil(BooleanSupplier condition) {
        eventually().until(() -> {
            test.clock().advance(Duration.ofMillis(40));
            return condition.getAsBoolean();
        });
    }

    @ParameterizedTest
    @EnumSource
    void runsNoMoreThanTheLimitUntilThatIsTurnedOff(Kind kind) throws InterruptedException {
        Subject subject = open(kind, AdaptiveMode.ON);
        Gate gate = flood(subject);
        gate.awaitArrivals(START);
        assertEquals(START, subject.limit());
        assertEquals(START, subject.monitored.stats().active());
        assertEquals(2 * MAX - START, subject.monitored.stats().queued());

        subject.switchTo.accept(AdaptiveMode.OFF);
        gate.awaitArrivals(MAX - START);
        assertEquals(MAX, subject.limit());
        assertEquals("", subject.monitored.stats().limitReason());
    }

    @ParameterizedTest
    @EnumSource
    void tasksThatWaitForEachOtherFinishEvenAfterAShutdown(Kind kind) throws InterruptedException {
        Subject subject = open(kind, AdaptiveMode.ON);
        CountDownLatch all = new CountDownLatch(START + 3);
        for (int i = 0; i < START + 3; i++) {
            subject.executor.execute(() -> {
                all.countDown();
                Uninterruptibles.awaitUninterruptibly(all, Fixture.PATIENCE);
            });
        }
        subject.pool.shutdown();
        advanceUntil(() -> all.getCount() == 0);
        assertTerminates(subject.pool);
        assertEquals(List.of(), test.threads().alive());
    }

    @ParameterizedTest
    @EnumSource
    void dumpSaysWhyTheLimitMoved(Kind kind) throws InterruptedException {
        Subject subject = open(kind, AdaptiveMode.ON);
        flood(subject).awaitArrivals(START);
        advanceUntil(() -> subject.limit() > START);
        String dump = subject.pool.dump().toString();
        assertTrue(
                dump.matches("(?s).*Limit: \\d+\\. It last moved from \\d+ to \\d+, because no task was finishing.*"),
                dump);
    }

    @ParameterizedTest
    @EnumSource
    void limitThatIsTurnedOnStartsFromTheRunningTasks(Kind kind) throws InterruptedException {
        Subject subject = open(kind, AdaptiveMode.OFF);
        Gate gate = test.occupy(subject.executor, START + 5);
        subject.switchTo.accept(AdaptiveMode.ON);
        assertTrue(subject.limit() >= START + 5 && subject.limit() < MAX, () -> "limit " + subject.limit());

        // No worker becomes busy from here on, so it is the change itself that must start the sampling.
        int before = subject.limit();
        flood(subject);
        advanceUntil(() -> subject.limit() > before);
        gate.open();
    }

    @ParameterizedTest
    @EnumSource
    void observerHoldsNothingBack(Kind kind) throws InterruptedException {
        Subject subject = open(kind, AdaptiveMode.OBSERVE);
        flood(subject).awaitArrivals(MAX);
        assertEquals(MAX, subject.limit());
        assertEquals(START, subject.monitored.stats().suggestedLimit());
        assertTrue(subject.monitored.stats().limitReason().startsWith("It only observes"));
    }

    @ParameterizedTest
    @EnumSource
    void samplerExistsOnlyWhileThereIsWork(Kind kind) throws InterruptedException {
        Subject subject = open(kind, AdaptiveMode.ON);
        assertEquals(List.of(), test.threads().alive());
        for (int round = 0; round < 2; round++) {
            Gate gate = test.occupy(subject.executor, 1);
            assertEquals(1, test.threads().alive("p-sampler"));
            gate.open();
            awaitIdle(subject.pool);
            test.advanceUntilExit("p-sampler");
        }
        assertEquals(START, subject.limit());
    }

    @Test
    void poolWithNeitherSettingHasNoSampler() throws InterruptedException {
        test.occupy(open(Kind.POOL, AdaptiveMode.OFF).executor, 1);
        assertEquals(0, test.threads().alive("p-sampler"));
    }

    @Test
    void pausedPoolDoesNotGrow() throws InterruptedException {
        Subject subject = open(Kind.POOL, AdaptiveMode.ON);
        flood(subject).awaitArrivals(START);
        subject.pool.pause();
        long end = test.clock().nanoTime() + Duration.ofSeconds(3).toNanos();
        advanceUntil(() -> test.clock().nanoTime() - end >= 0);
        assertEquals(START, subject.limit());
    }

    @Test
    void samplerThatCouldNotStartIsStartedLater() throws InterruptedException {
        Subject subject = open(Kind.POOL, AdaptiveMode.OFF);
        subject.executor.execute(NOTHING);
        awaitIdle(subject.pool);
        test.threads().setOutOfThreads(true);
        subject.switchTo.accept(AdaptiveMode.ON);
        test.threads().setOutOfThreads(false);
        flood(subject);
        advanceUntil(() -> subject.limit() > START);
    }

    @Test
    void limitRisesForASubmitterThatIsBlocked() throws InterruptedException {
        Subject subject = open(Kind.POOL, AdaptiveMode.ON);
        subject.pool.reconfigure(settings -> settings.queueCapacity(0).onReject(RejectHandler.block()));
        Gate gate = test.occupy(subject.executor, START);
        Waiting submitter = Waiting.in(() -> subject.executor.execute(gate));
        advanceUntil(submitter.result()::isDone);
    }

    @Test
    void tasksThatCallersGiveUpOnAreNoStall() throws InterruptedException {
        Subject subject = open(Kind.POOL, AdaptiveMode.ON);
        Gate gate = test.occupy(subject.executor, START - 1);
        Future<?> running = subject.pool.submit(gate);
        for (int i = 0; i < 100; i++) {
            gate.awaitArrivals(1);
            Future<?> waiting = subject.pool.submit(gate);
            test.clock().advance(Duration.ofMillis(20));
            eventually().until(() -> test.clock().parkedWithTimeout() > 0);
            running.cancel(true);
            running = waiting;
        }
        String reason = subject.monitored.stats().limitReason();
        assertFalse(reason.contains("no task was finishing"), reason);
    }

    @Test
    void limitGoesOnAdaptingAfterAChangeThatFailedAndAQueueThatThrew() throws InterruptedException {
        AtomicBoolean throwOnce = new AtomicBoolean(true);
        @SuppressWarnings("serial")
        Pool pool = test.pool(builder -> builder.maxThreads(MAX).adaptive().queue(new LinkedBlockingQueue<>() {
            @Override
            public int size() {
                if (Thread.currentThread().getName().equals("p-sampler") && throwOnce.getAndSet(false)) {
                    throw new StackOverflowError();
                }
                return super.size();
            }
        }));
        assertThrows(
                IllegalArgumentException.class,
                () -> pool.reconfigure(
                        settings -> settings.adaptive(AdaptiveMode.OFF).queueCapacity(5)));
        pool.execute(test.occupy(pool, START));
        advanceUntil(() -> pool.stats().limit() > START);
        assertEquals(1, test.threads().uncaught.size());
    }

    @Test
    void needsNoOtherSetting() {
        PoolConfig config = test.build(Sluice.builder("p").adaptive()).config();
        assertEquals(Math.max(1_000, Sizing.cpuBound()), config.maxThreads());
        assertEquals(Growth.THREADS_FIRST, config.growth());
    }

    @Test
    void observingChangesNoDefault() {
        PoolConfig observed =
                test.build(Sluice.builder("p").adaptive(AdaptiveMode.OBSERVE)).config();
        assertEquals(
                test.build(Sluice.builder("p")).config(),
                observed.toBuilder().adaptive(AdaptiveMode.OFF).build());
    }

    @ParameterizedTest
    @CsvSource({"true, ON", "' On ', ON", "YES, ON", "Observe, OBSERVE", "off, OFF", "false, OFF"})
    void isReadByName(String typed, AdaptiveMode mode) {
        Pool pool = test.build(Sluice.builder("p").settings(Map.of("ADAPTIVE", typed, "max_wait", "1.5 s")));
        assertEquals(mode, pool.config().adaptive());
        assertEquals(Duration.ofMillis(1_500), pool.config().maxWait().orElseThrow());
        PoolConfig before = pool.config();
        pool.reconfigure(settings -> settings.settings(before.toSettings()));
        assertEquals(before, pool.config());
    }

    @Test
    void badSettingsAreRefusedWhole() {
        assertMentions(
                assertThrows(
                        IllegalArgumentException.class,
                        () -> Sluice.builder("p").settings(Map.of("adaptive", "auto"))),
                "adaptive is \"auto\"",
                "true, false or observe");
        Pool pool = test.pool(builder -> builder.maxThreads(8));
        PoolConfig before = pool.config();
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> pool.reconfigure(settings -> settings.adaptive())),
                "growth is QUEUE_FIRST",
                "Use growth(THREADS_FIRST)");
        assertEquals(before, pool.config());
    }

    @Test
    void laneTakesOnlyItsOwnSettings() {
        Pool pool = test.pool(builder -> builder.threads(4).priorities());
        Lane lane = pool.lane("lane", settings -> settings.queueCapacity(7));
        lane.reconfigure(settings -> settings.adaptive());
        pool.reconfigure(settings -> settings.threads(6));
        assertEquals(6, lane.config().maxThreads(), "it still follows its pool");
        lane.reconfigure(settings -> settings.threads(6));
        pool.reconfigure(settings -> settings.threads(8));
        assertEquals(
                List.of(6, 7), List.of(lane.config().maxThreads(), lane.config().queueCapacity()));

        PoolConfig before = lane.config();
        assertMentions(
                assertThrows(
                        IllegalArgumentException.class,
                        () -> lane.reconfigure(settings -> settings.threads(2).keepAlive(Duration.ZERO))),
                "keep-alive cannot be changed on a lane");
        assertEquals(before, lane.config());
        assertThrows(
                IllegalStateException.class, () -> pool.priority(Priority.LOW).reconfigure(settings -> {}));
    }

    @Test
    void keyedExecutorKeepsItsFixedSettings() {
        KeyedExecutor<String> keyed =
                test.pool(builder -> builder).keyed("keys", settings -> settings.capacityPerKey(3));
        keyed.reconfigure(settings -> settings.capacity(9).capacityPerKey(3));
        assertMentions(
                assertThrows(
                        IllegalArgumentException.class,
                        () -> keyed.reconfigure(settings -> settings.capacity(5).afterFailure(AfterFailure.HALT))),
                "afterFailure is HALT, but was fixed at CONTINUE");
        assertEquals(9, keyed.config().queueCapacity());
    }
}
