package dev.sluice.dropin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.Sluice;
import dev.sluice.dropin.TimerCall.Verb;
import dev.sluice.support.RecordingThreads;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.Predicate;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/**
 * Plays the same random calls on the JDK's scheduled pool and on Sluice's, each with one thread and a backlog, and
 * compares the order in which tasks start. A timer takes its place among plain tasks by the time that it is due.
 */
class RandomTimerCallsTest {

    @Property(tries = 80, seed = "20270102")
    void timersAndPlainTasksStartInTheSameOrder(@ForAll("oneShotCalls") List<TimerCall> calls)
            throws InterruptedException {
        compare(calls);
    }

    @Property(tries = 80, seed = "20270103")
    void periodicRunsTakeTheSamePlacesInABacklog(@ForAll("allCalls") List<TimerCall> calls)
            throws InterruptedException {
        compare(calls);
    }

    private static void compare(List<TimerCall> calls) throws InterruptedException {
        assertEquals(
                TimerCallRunner.transcript(() -> new ScheduledThreadPoolExecutor(1), calls),
                TimerCallRunner.transcript(
                        () -> Sluice.builder("timers")
                                .threads(1)
                                .threadFactory(new RecordingThreads())
                                .buildScheduled(),
                        calls),
                calls::toString);
    }

    @Provide
    Arbitrary<List<TimerCall>> oneShotCalls() {
        return calls(verb -> !verb.isPeriodic());
    }

    @Provide
    Arbitrary<List<TimerCall>> allCalls() {
        return calls(verb -> true);
    }

    private static Arbitrary<List<TimerCall>> calls(Predicate<Verb> included) {
        Arbitrary<Verb> verbs = Arbitraries.frequency(Arrays.stream(Verb.values())
                .filter(included)
                .map(verb -> Tuple.of(verb.weight, verb))
                .toList());
        return Combinators.combine(verbs, Arbitraries.of(1, 2, 3, 4, 0))
                .as(TimerCall::new)
                .list()
                .ofMaxSize(50)
                .withSizeDistribution(RandomDistribution.uniform());
    }
}
