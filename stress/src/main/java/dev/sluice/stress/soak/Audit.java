package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import com.google.common.primitives.Booleans;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the task records, and then the pool's counts against it.
 *
 * <p>The facts of most tasks allow exactly one ending. A few allow several, since a caller cannot see who won a race
 * between, say, its cancel and an eviction. The counts pass only if each task can be given one of its endings so that
 * they come out exactly. By Hall's theorem that is so when no set of endings is counted less often than there are
 * tasks confined to it.
 */
final class Audit {
    /** Beside the bits of the endings: a member of a batch that never reached the pool. */
    private static final int UNSUBMITTED = 1 << Ending.values().length;

    private final Map<Integer, Long> histories = new HashMap<>();
    private final Fixture fixture;

    Audit(Fixture fixture, Iterable<RecordTable> tables) {
        this.fixture = fixture;
        tables.forEach(table -> table.countInto(histories));
    }

    /** Call this at rest, with the size of the list that {@code shutdownNow} returned. */
    void check(PoolStats stats, int handedBack) {
        long[] tasksByEndings = new long[2 * UNSUBMITTED];
        long total = 0;
        long inCaller = 0;
        long endedAtStart = 0;
        for (Map.Entry<Integer, Long> history : histories.entrySet()) {
            Set<Fact> facts = Fact.decode(history.getKey());
            String fault = faultIn(history.getKey(), facts);
            verify(fault == null, "%s task(s) %s: %s", history.getValue(), fault, facts);
            tasksByEndings[endingsOf(facts)] += history.getValue();
            total += history.getValue();
            inCaller += facts.contains(Fact.IN_CALLER) ? history.getValue() : 0;
            endedAtStart += (history.getKey() & Fact.ENDINGS) == 0 && mayEndAsItStarts(facts) ? history.getValue() : 0;
        }
        verify(
                stats.active() == 0 && stats.queued() == 0 && stats.scheduled() == 0 && stats.blockedSubmitters() == 0,
                "not at rest");
        verify(
                stats.ranInCaller() >= inCaller && stats.ranInCaller() <= inCaller + endedAtStart,
                "%s tasks ran in their caller, but stats() disagrees",
                inCaller);
        verify(stats.handedBack() == handedBack, "%s tasks were handed back, but stats() disagrees", handedBack);
        verify(stats.submitted() <= total, "stats() has %s endings for %s tasks", stats.submitted(), total);
        for (int set = 1; set < tasksByEndings.length; set++) {
            checkSet(set, tasksByEndings, stats, total);
        }
    }

    private static void checkSet(int set, long[] tasksByEndings, PoolStats stats, long total) {
        long confined = 0;
        for (int subset = set; subset > 0; subset = (subset - 1) & set) {
            confined += tasksByEndings[subset];
        }
        List<Ending> endings = Stream.of(Ending.values())
                .filter(ending -> (set & bit(ending)) != 0)
                .toList();
        long counted = endings.stream().mapToLong(stats::ended).sum()
                + ((set & UNSUBMITTED) == 0 ? 0 : total - stats.submitted());
        verify(
                confined <= counted,
                "the records have %s tasks that ended %s, but stats() has %s",
                confined,
                endings,
                counted);
    }

    private @Nullable String faultIn(int bits, Set<Fact> facts) {
        boolean ran = facts.contains(Fact.RAN);
        boolean threw = facts.contains(Fact.THREW);
        boolean value = facts.contains(Fact.GAVE_VALUE);
        boolean failure = facts.contains(Fact.GAVE_FAILURE);
        boolean cancellation = facts.contains(Fact.GAVE_CANCELLATION);
        boolean expiry = facts.contains(Fact.GAVE_EXPIRY);
        boolean overrun = facts.contains(Fact.GAVE_OVERRUN);
        boolean batch = facts.contains(Fact.IN_BATCH);
        boolean mayCancel =
                batch || facts.contains(Fact.CANCEL_ASKED) || fixture.plan().stopMode() == Plan.StopMode.STOP;
        // A pool's own future is cancelled when its work is handed back. Any other ends when the list is run.
        boolean hasOutcome = ran
                || facts.contains(Fact.FORWARDED)
                || facts.contains(Fact.UNDECORATED)
                || (facts.contains(Fact.HANDED_BACK) && !facts.contains(Fact.POOL_FUTURE));
        if (facts.contains(Fact.TWICE)) {
            return "ran, were handed back or told a listener twice";
        } else if (Integer.bitCount(bits & Fact.ENDINGS) > 1) {
            return "had two endings";
        } else if (endingsOf(facts) == 0) {
            return "were lost";
        } else if (ran && facts.contains(Fact.UNRUN_WHEN_IDLE) && !facts.contains(Fact.MAY_WAIT)) {
            return "started after awaitIdle had returned true";
        } else if (facts.contains(Fact.INTERRUPTED)
                && !facts.contains(Fact.INTERRUPT_ASKED)
                && !batch
                && !mayOverrun(facts)) {
            return "got an interrupt that was not meant for them";
        } else if ((value && (threw || !hasOutcome))
                || (failure && !(threw && hasOutcome))
                || (cancellation && hasOutcome && !mayCancel)) {
            return "had a future that disagrees with what they did";
        } else if ((expiry && (hasOutcome || !mayExpire(facts))) || (overrun && !(hasOutcome && mayOverrun(facts)))) {
            return "had a future that failed by a deadline that they cannot have passed";
        } else if (Booleans.countTrue(cancellation || facts.contains(Fact.CANCEL_WON), value, failure, expiry, overrun)
                > 1) {
            return "had a future that ended in two ways";
        } else if (facts.contains(Fact.LISTENED_TO) != facts.contains(Fact.HEARD)) {
            return "had a future that never called its listener";
        }
        return null;
    }

    private int endingsOf(Set<Fact> facts) {
        if (facts.contains(Fact.RAN)) {
            return endingsOfRun(facts);
        } else if (facts.contains(Fact.REJECTED)) {
            return bit(Ending.REJECTED);
        } else if (facts.contains(Fact.REMOVED)) {
            return bit(Ending.CANCELLED);
        } else if (facts.contains(Fact.FORWARDED)) {
            return bit(Ending.FORWARDED);
        } else if (facts.contains(Fact.HANDED_BACK)) {
            return bit(Ending.HANDED_BACK);
        } else if (facts.contains(Fact.UNDECORATED)) {
            return bit(Ending.FAILED);
        }
        boolean batch = facts.contains(Fact.IN_BATCH);
        boolean cancelled = batch
                || facts.contains(Fact.CANCEL_WON)
                || facts.contains(Fact.SWEPT)
                || (facts.contains(Fact.MAY_WAIT)
                        && facts.contains(Fact.GAVE_CANCELLATION)
                        && fixture.pool().isShutdown())
                || (fixture.plan().stopMode() == Plan.StopMode.STOP && facts.contains(Fact.GAVE_CANCELLATION));
        boolean expired = facts.contains(Fact.GAVE_EXPIRY) || (batch && mayExpire(facts));
        boolean forwarded =
                mayEndAsItStarts(facts) && fixture.plan().handlers().stream().anyMatch(Handler::forwards);
        boolean keyHalted = facts.contains(Fact.MAY_WAIT) && fixture.plan().has(Plan.Feature.HALTING_KEYS);
        boolean noClock =
                facts.contains(Fact.PERIODIC) && !fixture.plan().factoryFaults().isEmpty();
        // A cancelled FutureTask stays queued, and when it is handed back its job cannot say so.
        boolean unseenInList = cancelled && facts.contains(Fact.JDK_FUTURE) && fixture.isStopping();
        return ((fixture.plan().mayDiscard() || keyHalted) && !facts.contains(Fact.FOREIGN_FUTURE)
                        ? bit(Ending.DISCARDED)
                        : 0)
                | (expired ? bit(Ending.EXPIRED) : 0)
                | (forwarded ? bit(Ending.FORWARDED) : 0)
                | (noClock ? bit(Ending.FAILED) : 0)
                | (cancelled ? bit(Ending.CANCELLED) : 0)
                | (unseenInList ? bit(Ending.HANDED_BACK) : 0)
                | (facts.contains(Fact.BATCH_REJECTED) ? bit(Ending.REJECTED) : 0)
                | (batch ? UNSUBMITTED : 0);
    }

    private boolean mayExpire(Set<Fact> facts) {
        return facts.contains(Fact.QUEUE_LIMITED)
                || (fixture.plan().has(Plan.Feature.QUEUE_DEADLINE)
                        && facts.contains(Fact.POOL_FUTURE)
                        && !facts.contains(Fact.MAY_WAIT));
    }

    private boolean mayOverrun(Set<Fact> facts) {
        return facts.contains(Fact.RUN_LIMITED) || fixture.plan().has(Plan.Feature.RUN_DEADLINE);
    }

    /** Whether a reject handler may have run or forwarded it, only for it to be found stale or its group failed. */
    private boolean mayEndAsItStarts(Set<Fact> facts) {
        return facts.contains(Fact.FORKED)
                || facts.contains(Fact.GAVE_EXPIRY)
                || (facts.contains(Fact.IN_BATCH) && mayExpire(facts));
    }

    private int endingsOfRun(Set<Fact> facts) {
        if (facts.contains(Fact.GAVE_OVERRUN)) {
            return bit(Ending.FAILED);
        }
        boolean failed = facts.contains(Fact.THREW) && !facts.contains(Fact.FOREIGN_FUTURE);
        int ofBody = bit(failed ? Ending.FAILED : Ending.COMPLETED);
        if (facts.contains(Fact.GAVE_CANCELLATION)) {
            // A FutureTask is counted as its body ends, and can still be cancelled a moment later.
            return bit(Ending.CANCELLED) | (facts.contains(Fact.JDK_FUTURE) ? ofBody : 0);
        }
        boolean unread =
                facts.contains(Fact.IN_BATCH) && !facts.contains(Fact.GAVE_VALUE) && !facts.contains(Fact.GAVE_FAILURE);
        boolean overrunUnseen = mayOverrun(facts) && (unread || !facts.contains(Fact.POOL_FUTURE));
        return ofBody | (overrunUnseen ? bit(Ending.FAILED) : 0) | (unread ? bit(Ending.CANCELLED) : 0);
    }

    private static int bit(Ending ending) {
        return 1 << ending.ordinal();
    }
}
