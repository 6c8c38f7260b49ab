package dev.sluice.internal.watch;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.sluice.api.Labelled;
import dev.sluice.internal.task.Wrapper;

/** What a task is called in a dump or a report. */
final class Labels {

    private static final String LAMBDA = "$$Lambda";

    private Labels() {}

    /** Never uses {@code toString}, which may throw, block or print secrets. */
    static String of(Object queued) {
        Object task = Wrapper.unwrap(queued);
        if (task instanceof Labelled labelled) {
            try {
                return CharMatcher.javaIsoControl().replaceFrom(labelled.label(), '?');
            } catch (RuntimeException e) {
                return task.getClass().getName() + " (its label() threw "
                        + e.getClass().getName() + ")";
            }
        }
        if (task instanceof Wrapper) { // It has let go of the task: the body is over.
            return "the callbacks of a finished task";
        }
        String name = task.getClass().getName();
        int lambda = name.indexOf(LAMBDA);
        return lambda < 0 ? name : "a lambda in " + name.substring(0, lambda);
    }

    static ImmutableMap<String, Integer> commonestFirst(Multiset<String> labels) {
        return Multisets.copyHighestCountFirst(labels).entrySet().stream()
                .collect(ImmutableMap.toImmutableMap(Multiset.Entry::getElement, Multiset.Entry::getCount));
    }
}
