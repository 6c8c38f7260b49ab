package dev.sluice.internal.workqueue;

import dev.sluice.internal.task.Wrapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is to run in place of each element of an {@link UnwrappingPriorityQueue}, whose lock guards this. A task may be submitted
 * more than once, so it has a list. An element with none was put in the queue by its user, and stands for itself.
 */
@SuppressWarnings({"CollectionIncompatibleType", "JdkObsolete"
}) // IdentityProbe; and a list that survives a failed add.
final class WrapperIndex {

    private final IdentityHashMap<Object, Deque<Runnable>> byElement = new IdentityHashMap<>();
    private int count;

    void add(Object element, Runnable wrapper) {
        Deque<Runnable> waiting = byElement.get(element);
        if (waiting == null) {
            waiting = new LinkedList<>();
            waiting.add(wrapper);
            byElement.put(element, waiting);
        } else {
            waiting.add(wrapper);
        }
        count++;
    }

    @Nullable
    Runnable peek(@Nullable Object element) {
        Deque<Runnable> waiting = byElement.get(element);
        return waiting == null ? (Runnable) element : waiting.element();
    }

    @Nullable
    Runnable claim(@Nullable Object element) {
        Deque<Runnable> waiting = byElement.get(element);
        if (waiting == null) {
            return (Runnable) element;
        }
        if (waiting.size() == 1) {
            byElement.remove(element);
        }
        count--;
        return waiting.remove();
    }

    void remove(Object element, Runnable wrapper) {
        Deque<Runnable> waiting = byElement.get(element);
        if (waiting != null && waiting.remove(new IdentityProbe(wrapper))) {
            count--;
            if (waiting.isEmpty()) {
                byElement.remove(element);
            }
        }
    }

    /** The element to take out of the queue for {@code queued}; or null if that would take out somebody else's. */
    @Nullable
    Object elementOf(Runnable queued) {
        IdentityProbe same = new IdentityProbe(queued);
        Object task = Wrapper.unwrap(queued);
        Deque<Runnable> waiting = byElement.get(task);
        if (waiting != null && waiting.contains(same)) {
            return task;
        }
        // A future that has ended no longer knows its task.
        for (Map.Entry<Object, Deque<Runnable>> entry : byElement.entrySet()) {
            if (entry.getValue().contains(same)) {
                return entry.getKey();
            }
        }
        return byElement.containsKey(queued) ? null : queued;
    }

    List<Runnable> inPlaceOf(Object[] elements) {
        IdentityHashMap<Object, Iterator<Runnable>> unlisted = new IdentityHashMap<>();
        byElement.forEach((element, waiting) -> unlisted.put(element, waiting.iterator()));
        return Arrays.stream(elements)
                .map(element -> {
                    Iterator<Runnable> next = unlisted.get(element);
                    return next != null && next.hasNext() ? next.next() : (Runnable) element;
                })
                .toList();
    }

    /** Removes those whose element is neither in {@code queue} nor {@code inHand}. Of one task's, the oldest go. */
    List<Runnable> removeOrphans(Collection<Object> queue, @Nullable Object inHand) {
        if (count <= queue.size() + (byElement.containsKey(inHand) ? 1 : 0)) {
            return List.of();
        }
        IdentityHashMap<Object, Integer> copies = new IdentityHashMap<>();
        copies.put(inHand, 1);
        queue.forEach(element -> copies.merge(element, 1, Integer::sum));
        List<Runnable> orphans = new ArrayList<>();
        byElement.forEach((element, waiting) -> {
            while (waiting.size() > copies.getOrDefault(element, 0)) {
                orphans.add(waiting.remove());
            }
        });
        byElement.values().removeIf(Deque::isEmpty);
        count -= orphans.size();
        return orphans;
    }
}
