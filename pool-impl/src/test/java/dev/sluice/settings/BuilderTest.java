package dev.sluice.settings;

import static dev.sluice.support.Fixture.assertMentions;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.Sizing;
import dev.sluice.api.internal.PoolConfigBuilder;
import dev.sluice.support.Fixture;
import dev.sluice.support.QueueKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BuilderTest {

    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @Test
    void defaultsAreBoundedAndStartNoThread() throws Exception {
        Pool pool = fixture.build(Sluice.builder("orders"));

        assertEquals(
                new PoolConfigBuilder()
                        .threads(PROCESSORS)
                        .keepAlive(Duration.ofSeconds(60))
                        .queueCapacity(65_536)
                        .growth(Growth.QUEUE_FIRST)
                        .onReject(RejectHandler.abort())
                        .build(),
                pool.config());
        assertEquals(0, pool.stats().threads());
        assertInstanceOf(ThreadPoolExecutor.class, pool);
        Thread first = pool.submit(Thread::currentThread).get();
        assertEquals("orders-1", first.getName());
        assertFalse(first.isDaemon());
    }

    @Test
    void aSizeThatIsNotSetGivesWay() {
        assertSizes(PROCESSORS + 5, PROCESSORS + 5, Sluice.builder("p").coreThreads(PROCESSORS + 5));
        assertSizes(0, PROCESSORS, Sluice.builder("p").coreThreads(0));
        assertSizes(1, 1, Sluice.builder("p").maxThreads(1));
        assertSizes(PROCESSORS, 500, Sluice.builder("p").maxThreads(500));
        assertSizes(1, 1, Sluice.builder("p").coreThreads(1).unboundedQueue());
        assertSizes(0, 1, Sluice.builder("p").coreThreads(0).unboundedQueue());
        assertSizes(500, 500, Sluice.builder("p").maxThreads(500).unboundedQueue());
    }

    private void assertSizes(int core, int max, Sluice.Builder builder) {
        PoolConfig config = fixture.build(builder).config();
        assertEquals(List.of(core, max), List.of(config.coreThreads(), config.maxThreads()));
    }

    @Test
    void aBadSettingGivesItsNameValueRuleAndRemedy() {
        assertRejected(b -> b.threads(0), "threads is 0", "at least 1", "Sizing");
        assertRejected(b -> b.coreThreads(-1), "coreThreads is -1", "negative", "Use 0");
        assertRejected(b -> b.maxThreads(0), "maxThreads is 0", "at least 1", "Use Integer.MAX_VALUE");
        assertRejected(b -> b.queueCapacity(-5), "queueCapacity is -5", "negative", "unboundedQueue()");
        assertRejected(b -> b.keepAlive(Duration.ofSeconds(-1)), "keepAlive is PT-1S", "negative", "coreThreads");
        assertRejected(b -> b.onReject(RejectHandler.block(Duration.ofNanos(-1))), "block timeout is", "block()");
    }

    @Test
    void contradictorySettingsAreRejected() {
        assertRejected(b -> b.coreThreads(9).maxThreads(3), "coreThreads is 9", "which is 3", "Raise maxThreads");
        assertRejected(b -> b.coreThreadsTimeOut(true).keepAlive(Duration.ZERO), "keepAlive is zero", "Raise");
        assertRejected(b -> b.queueCapacity(5).queue(new SynchronousQueue<>()), "queueCapacity is 5", "Drop one");
    }

    @Test
    void aMaxThatCanNeverBeReachedIsRejectedButTheJdkConstructorsAcceptIt() {
        assertRejected(b -> b.coreThreads(1).maxThreads(8).unboundedQueue(), "maxThreads is 8", "THREADS_FIRST");
        assertRejected(b -> b.coreThreads(1).maxThreads(8).queue(new LinkedBlockingQueue<>()), "never be reached");

        assertEquals(
                8,
                fixture.manage(new SluiceExecutor(1, 8, 1, SECONDS, SluiceQueue.unbounded()))
                        .getMaximumPoolSize());
    }

    @Test
    void discardOldestNeedsAQueue() {
        assertRejected(b -> b.queueCapacity(0).onReject(RejectHandler.discardOldest()), "discardOldest()", "is 0");
        assertRejected(
                b -> b.queue(new SynchronousQueue<>()).onReject(new ThreadPoolExecutor.DiscardOldestPolicy()),
                "DiscardOldestPolicy");
    }

    private static void assertRejected(Function<Sluice.Builder, Sluice.Builder> settings, String... message) {
        assertMentions(
                assertThrows(
                        IllegalArgumentException.class,
                        () -> settings.apply(Sluice.builder("p")).build()),
                message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "  ", "a\nb"})
    void aNameMustBePrintable(String name) {
        assertMentions(assertThrows(IllegalArgumentException.class, () -> Sluice.builder(name)), "name is");
    }

    @Test
    void aBuilderMakesIndependentPools() throws Exception {
        Sluice.Builder builder = Sluice.builder("p").threads(1);
        Pool first = fixture.build(builder);
        Pool second = fixture.build(builder.threads(2));

        first.close();

        assertEquals(1, first.config().maxThreads());
        assertEquals(
                "p-1", second.submit(() -> Thread.currentThread().getName()).get());
    }

    @ParameterizedTest
    @EnumSource
    void aQueueInstanceServesOnePool(QueueKind kind) {
        Sluice.Builder builder = Sluice.builder("p").threads(1).queue(kind.create(4));
        fixture.build(builder);

        assertMentions(assertThrows(IllegalStateException.class, builder::build), "each other's tasks", "a new one");
        assertEquals(
                PoolState.RUNNING, fixture.build(builder.queue(kind.create(4))).state());
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void tasksThatAreInTheQueueAlreadyRun(QueueKind kind) throws Exception {
        BlockingQueue<Runnable> queue = kind.create(4);
        FutureTask<Integer> waiting = new FutureTask<>(() -> 7);
        queue.add(waiting);

        fixture.build(Sluice.builder("p").threads(1).queue(queue));

        assertEquals(7, waiting.get());
    }

    @Test
    void presetsFollowTheProcessorCount() {
        assertEquals(PROCESSORS, Sizing.cpuBound());
        assertEquals(PROCESSORS + 1, Sizing.cpuBoundWithSpare());
        assertEquals(2 * PROCESSORS + 2, Sizing.ioBound());
        assertEquals(10 * PROCESSORS, Sizing.waitAndCompute(Duration.ofMillis(90), Duration.ofMillis(10)));
        assertThrows(IllegalArgumentException.class, () -> Sizing.waitAndCompute(Duration.ZERO, Duration.ZERO));
        assertThrows(
                IllegalArgumentException.class, () -> Sizing.waitAndCompute(Duration.ofDays(1), Duration.ofNanos(1)));
    }
}
