package dev.sluice.reentrancy;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.Multimap;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Tries each {@link Action} at each of the {@link Places} where a pool calls users' code. The call must return, other
 * tasks must run, timers and deadlines must fire, every future must end, and the pool must terminate.
 *
 * <p>{@code -Dreentrancy.only=REGEX} keeps the trials in whose {@code place / action} it is found.
 */
class ReentrancyTest {

    /** A trial mostly waits, for a timer or for another thread. */
    private static final int AT_ONCE = 8;

    private final Logger log = Logger.getLogger("dev.sluice");

    @BeforeEach
    void silenceTheLog() {
        log.setUseParentHandlers(false);
    }

    @AfterEach
    void restoreTheLog() {
        log.setUseParentHandlers(true);
    }

    @TestFactory
    Stream<DynamicTest> usersCodeCannotWedgeThePool() throws InterruptedException {
        Pattern only = Pattern.compile(System.getProperty("reentrancy.only", ""));
        List<Action> actions = Action.all();
        Multimap<String, Trial> byPlace = LinkedListMultimap.create();
        Semaphore room = new Semaphore(AT_ONCE);
        for (Place place : Places.all()) {
            for (Action action : actions) {
                if (action.appliesAt(place)
                        && only.matcher(place.name() + " / " + action.name()).find()) {
                    // Goes on without a permit in the end, so that trials which hang run out of time side by side.
                    boolean waitedInVain = !room.tryAcquire(500, MILLISECONDS);
                    room.release(waitedInVain ? AT_ONCE / 2 : 0);
                    Trial trial = new Trial(place, action);
                    byPlace.put(place.name(), trial);
                    trial.start(room::release);
                }
            }
        }
        assertFalse(byPlace.isEmpty(), "no trial matches " + only);
        return byPlace.asMap().entrySet().stream()
                .map(place -> dynamicTest(place.getKey(), () -> assertAllPass(place.getKey(), place.getValue())));
    }

    private static void assertAllPass(String place, Collection<Trial> trials) throws InterruptedException {
        Multimap<String, String> actionsByFailure = LinkedListMultimap.create();
        for (Trial trial : trials) {
            trial.failure()
                    .ifPresent(failure ->
                            actionsByFailure.put(failure, trial.action().name()));
        }
        if (!actionsByFailure.isEmpty()) {
            fail(actionsByFailure.asMap().entrySet().stream()
                    .map(failure -> "\n  " + failure.getValue() + "\n    " + failure.getKey())
                    .collect(joining("", place, "")));
        }
    }
}
