package dev.sluice.internal.adaptive;

import java.util.Locale;

/** One move of a limit. It keeps numbers, since most are never shown. Rates are in tasks a second. */
record LimitChange(int from, int to, Cause cause, double rate, double otherRate) {

    /** Each text may use, in turn, the rate, and the rate that it was compared with. */
    enum Cause {
        START("it has seen no reason to move"),
        MAXIMUM("that is the most that the settings allow"),
        STALL("no task was finishing, and the running ones may be waiting for queued ones"),
        FAILURES("every task was failing"),
        HEADROOM("tasks had to wait now and then, though it kept up with them"),
        UNUSED("more than half of it had gone unused"),
        CHANGE("the run time of its tasks jumped, and it is starting over"),
        COLLAPSE("its tasks suddenly became many times slower, and it is starting over from a low limit"),
        SEARCH("tasks were waiting at %,.0f a second, and it is searching for the best limit"),
        PROBE("it is checking whether that does better than %,.0f tasks a second"),
        INFLATED("its tasks take far longer than they did, and it is checking whether fewer at once do as well"),
        ROSE("throughput rose with the limit, to %,.0f tasks a second from %,.0f"),
        HELD("throughput held up under a lower limit, at %,.0f tasks a second against %,.0f"),
        NO_GAIN("a higher limit did not gain enough: %,.0f tasks a second against %,.0f"),
        LOSS("a lower limit cost throughput: %,.0f tasks a second against %,.0f"),
        OBSERVED("that would be enough for the present %,.0f tasks a second");

        private final String text;

        Cause(String text) {
            this.text = text;
        }
    }

    static LimitChange start(int limit) {
        return new LimitChange(limit, limit, Cause.START, 0, 0);
    }

    String asMove() {
        return (from == to ? "It is where it started" : "It last moved from " + from + " to " + to) + because();
    }

    String asSuggestion() {
        return cause == Cause.START
                ? "It only observes, and has seen too few tasks to go by."
                : "It only observes, and would try " + to + because();
    }

    private String because() {
        return ", because " + String.format(Locale.ROOT, cause.text, rate, otherRate) + ".";
    }
}
