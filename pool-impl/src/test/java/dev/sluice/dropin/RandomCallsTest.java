package dev.sluice.dropin;

import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.dropin.Call.Verb;
import dev.sluice.support.QueueKind;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;
import org.awaitility.core.ConditionFactory;

/**
 * Plays the same random calls on the JDK's pool and on Sluice, and compares all that can be seen after each.
 *
 * <p>Hand-off queues and short keep-alives are left to the contract tests: with them, the JDK's answer depends on
 * timing. So is the transfer queue, on which an idle thread of Java 17 may spin and never be seen at rest.
 */
class RandomCallsTest {

    @Property(tries = 200, seed = "20270101")
    void bothPoolsGiveTheSameAnswersAndComeToRestAlike(
            @ForAll("queues") QueueKind kind,
            @ForAll("capacities") int capacity,
            @ForAll @IntRange(max = 2) int core,
            @ForAll @IntRange(min = 2, max = 3) int max,
            @ForAll("calls") List<Call> calls)
            throws InterruptedException {
        CallRunner jdk = new CallRunner(PoolType.JDK, core, max, kind.create(capacity));
        CallRunner sluice = new CallRunner(PoolType.SLUICE, core, max, kind.create(capacity));
        try {
            for (Call call : calls) {
                assertEquals(jdk.play(call), sluice.play(call), call::toString);
                soon().until(jdk::isAtRest);
                Map<String, Object> expected = jdk.observe();
                soon().untilAsserted(() -> {
                    assertTrue(sluice.threadsAreStill(), "a thread is still running");
                    assertEquals(expected, sluice.observe(), call::toString);
                });
            }
        } finally {
            jdk.stop();
            sluice.stop();
        }
    }

    @Provide
    Arbitrary<QueueKind> queues() {
        return Arbitraries.of(QueueKind.bounded());
    }

    @Provide
    Arbitrary<Integer> capacities() {
        return Arbitraries.of(1, 2, 3, 1_000);
    }

    @Provide
    Arbitrary<List<Call>> calls() {
        Arbitrary<Verb> verbs = Arbitraries.frequency(Arrays.stream(Verb.values())
                .map(verb -> Tuple.of(verb.weight, verb))
                .toList());
        return Combinators.combine(verbs, Arbitraries.of(0, 1, 2, 3, 4, 5))
                .as(Call::new)
                .list()
                .ofMaxSize(80)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    private static ConditionFactory soon() {
        return eventually().pollInterval(Duration.ofNanos(1));
    }
}
