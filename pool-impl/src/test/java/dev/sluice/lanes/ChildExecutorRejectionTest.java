package dev.sluice.lanes;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor.AbortPolicy;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each reject handler, on a full lane, priority lane and key. */
class ChildExecutorRejectionTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final List<String> ran = new CopyOnWriteArrayList<>();
    private ChildKind.Opened full;
    private Gate gate;
    private Future<Object> oldest;

    /** One task runs, and "a" and "b" wait. */
    private void fill(ChildKind kind, Sluice.Builder builder) throws InterruptedException {
        full = kind.open(fixture, builder);
        gate = fixture.occupy(full.executor(), 1);
        oldest = submit("a");
        assertFalse(submit("b").isDone());
    }

    private void fill(ChildKind kind, RejectHandler handler) throws InterruptedException {
        fill(kind, Sluice.builder("p").onReject(handler));
    }

    private void fillUnderJdk(ChildKind kind, RejectedExecutionHandler handler) throws InterruptedException {
        fill(kind, Sluice.builder("p").onReject(handler));
    }

    private Future<Object> submit(String name) {
        return full.submit(() -> ran.add(name));
    }

    private FutureTask<Future<Object>> blockedSubmit() {
        FutureTask<Future<Object>> submitter = inBackground(() -> submit("c"));
        eventually()
                .until(() -> full.child().stats().blockedSubmitters() == 1
                        && full.pool().stats().blockedSubmitters() == 1);
        return submitter;
    }

    /** Drains, and checks that both sets of counts have four tasks, the odd one with this ending. */
    private void assertOutcome(Ending ending, String... order) throws InterruptedException {
        gate.open();
        awaitIdle(full.pool());
        assertEquals(List.of(order), ran);
        for (PoolStats stats : List.of(full.child().stats(), full.pool().stats())) {
            assertEquals(4, stats.submitted());
            assertEquals(ending == Ending.COMPLETED ? 4 : 1, stats.ended(ending));
            assertEquals(1, stats.rejections(RejectReason.FULL));
            assertEquals(0, stats.blockedSubmitters());
        }
    }

    @ParameterizedTest
    @EnumSource
    void abortNamesTheChildExecutorAndTheBoundThatWasMet(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.abort());

        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> submit("c")),
                '"' + full.child().name() + '"',
                "it is full",
                kind == ChildKind.KEY ? "capacity 3" : "1 threads + 2 queueCapacity");
        assertOutcome(Ending.REJECTED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void tryExecuteSaysNoWithoutAskingTheHandler(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.block());

        assertFalse(full.offer().test(() -> ran.add("c")));
        assertOutcome(Ending.REJECTED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void discardCancelsTheNewTask(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.discard());

        assertTrue(submit("c").isCancelled());
        assertOutcome(Ending.DISCARDED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void discardOldestCancelsTheOldestAndKeepsTheOrder(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.discardOldest());

        assertFalse(submit("c").isDone());
        assertTrue(oldest.isCancelled());
        assertOutcome(Ending.DISCARDED, "b", "c");
    }

    @ParameterizedTest
    @EnumSource
    void aFutureMadeElsewhereIsRejectedAndNotDiscarded(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.discard());

        assertThrows(RejectedExecutionException.class, () -> CompletableFuture.runAsync(NOTHING, full.executor()));
        assertOutcome(Ending.REJECTED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource(names = {"LANE", "PRIORITY"})
    void callerRunsRunsTheTaskAtOnce(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.callerRuns());

        assertTrue(submit("c").isDone());
        assertEquals(1, full.child().stats().ranInCaller());
        assertOutcome(Ending.COMPLETED, "c", "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void blockWaitsForATaskToFinish(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.block());
        FutureTask<Future<Object>> submitter = blockedSubmit();

        gate.open();
        submitter.get().get();

        assertOutcome(Ending.COMPLETED, "a", "b", "c");
    }

    @ParameterizedTest
    @EnumSource
    void blockTakesTheRoomOfACancelledTask(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.block());
        FutureTask<Future<Object>> submitter = blockedSubmit();

        oldest.cancel(false);

        assertFalse(submitter.get().isDone());
        assertOutcome(Ending.CANCELLED, "b", "c");
    }

    @ParameterizedTest
    @EnumSource
    void blockGivesUpAfterItsTimeout(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.block(Duration.ofMillis(1)));

        assertMentions(assertThrows(RejectedExecutionException.class, () -> submit("c")), "No room came");
        assertOutcome(Ending.REJECTED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void blockEndsAtAnInterruptAndKeepsTheFlag(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.block());
        Thread.currentThread().interrupt();

        assertThrows(RejectedExecutionException.class, () -> submit("c"));
        assertTrue(Thread.interrupted());
        assertOutcome(Ending.REJECTED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void blockEndsWhenTheChildExecutorShutsDown(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.block());
        assertReleasedBy(full.shutdown());
    }

    @ParameterizedTest
    @EnumSource
    void blockEndsWhenThePoolShutsDown(ChildKind kind) throws Exception {
        fill(kind, RejectHandler.block());
        assertReleasedBy(full.pool()::shutdown);
    }

    private void assertReleasedBy(Runnable shutdown) throws InterruptedException {
        FutureTask<Future<Object>> submitter = blockedSubmit();
        shutdown.run();

        assertMentions(assertThrows(ExecutionException.class, submitter::get).getCause(), "has been shut down");
        assertOutcome(Ending.REJECTED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void theJdksAbortPolicyThrows(ChildKind kind) throws Exception {
        fillUnderJdk(kind, new AbortPolicy());

        assertThrows(RejectedExecutionException.class, () -> submit("c"));
        assertOutcome(Ending.REJECTED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void theJdksDiscardPolicyCancels(ChildKind kind) throws Exception {
        fillUnderJdk(kind, new DiscardPolicy());

        assertTrue(submit("c").isCancelled());
        assertOutcome(Ending.DISCARDED, "a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void theJdksDiscardOldestPolicyEvictsFromThisChildExecutor(ChildKind kind) throws Exception {
        fillUnderJdk(kind, new DiscardOldestPolicy());

        assertFalse(submit("c").isDone());
        assertTrue(oldest.isCancelled());
        assertOutcome(Ending.DISCARDED, "b", "c");
    }

    @ParameterizedTest
    @EnumSource
    void theJdksCallerRunsPolicyRunsAnyTaskButAKeyedOne(ChildKind kind) throws Exception {
        fillUnderJdk(kind, new CallerRunsPolicy());
        assertJumpsTheQueueUnlessKeyed(kind, Ending.COMPLETED);
    }

    @ParameterizedTest
    @EnumSource
    void aCustomJdkHandlerIsGivenAnyTaskButAKeyedOne(ChildKind kind) throws Exception {
        fillUnderJdk(kind, (task, executor) -> task.run());
        assertJumpsTheQueueUnlessKeyed(kind, Ending.FORWARDED);
    }

    @ParameterizedTest
    @EnumSource
    void aCustomHandlerMayForwardAnyTaskButAKeyedOne(ChildKind kind) throws Exception {
        fill(kind, rejection -> rejection.forwardTo(Runnable::run));
        assertJumpsTheQueueUnlessKeyed(kind, Ending.FORWARDED);
    }

    @ParameterizedTest
    @EnumSource
    void aCustomHandlerMayRunAnyTaskButAKeyedOne(ChildKind kind) throws Exception {
        fill(kind, rejection -> rejection.runInCaller());
        assertJumpsTheQueueUnlessKeyed(kind, Ending.COMPLETED);
    }

    private void assertJumpsTheQueueUnlessKeyed(ChildKind kind, Ending ending) throws InterruptedException {
        if (kind == ChildKind.KEY) {
            assertMentions(assertThrows(RejectedExecutionException.class, () -> submit("c")), "out of order");
            assertOutcome(Ending.REJECTED, "a", "b");
        } else {
            assertTrue(submit("c").isDone());
            assertOutcome(ending, "c", "a", "b");
        }
    }
}
