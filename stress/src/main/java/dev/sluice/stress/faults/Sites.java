package dev.sluice.stress.faults;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What instrumented classes call wherever they may allocate. */
public final class Sites {

    private static volatile @Nullable Consumer<String> listener;

    private Sites() {}

    /** Throws if the allocation at {@code site} is to fail. */
    public static void reach(String site) {
        Consumer<String> current = listener;
        if (current != null) {
            current.accept(site);
        }
    }

    static void listen(Consumer<String> next) {
        listener = next;
    }

    static void stopListening() {
        listener = null;
    }
}
