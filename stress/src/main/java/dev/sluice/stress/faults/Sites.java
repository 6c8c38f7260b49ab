package dev.sluice.stress.faults;

import java.util.function.Consumer;

/** What instrumented classes call wherever they may allocate. */
public final class Sites {

    private static final Consumer<String> NOBODY = site -> {};
    private static volatile Consumer<String> listener = NOBODY;

    private Sites() {}

    /** Throws if the allocation at {@code site} is to fail. */
    public static void reach(String site) {
        listener.accept(site);
    }

    static void listen(Consumer<String> next) {
        listener = next;
    }

    static void stopListening() {
        listener = NOBODY;
    }
}
