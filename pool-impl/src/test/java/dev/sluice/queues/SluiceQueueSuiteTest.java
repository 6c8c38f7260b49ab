package dev.sluice.queues;

import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.TestStringQueueGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import dev.sluice.Internals;
import dev.sluice.SluiceQueue;
import dev.sluice.internal.util.Platform;
import java.util.Collections;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Guava's contract for a {@code Queue}. */
class SluiceQueueSuiteTest {

    @TestFactory
    Stream<DynamicNode> keepsTheQueueContract() {
        return Stream.of(
                suite("bounded", () -> new SluiceQueue<>(100)),
                suite("unbounded", SluiceQueue::unbounded),
                suite("one slot per segment", () -> Internals.queue(100, 1, Platform.system())));
    }

    private static DynamicNode suite(String name, Supplier<Queue<String>> queues) {
        return node(QueueTestSuiteBuilder.using(new TestStringQueueGenerator() {
                    @Override
                    protected Queue<String> create(String[] elements) {
                        Queue<String> queue = queues.get();
                        Collections.addAll(queue, elements);
                        return queue;
                    }
                })
                .named(name)
                .withFeatures(
                        CollectionFeature.GENERAL_PURPOSE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionFeature.ALLOWS_NULL_QUERIES,
                        CollectionSize.ANY)
                .createTestSuite());
    }

    private static DynamicNode node(Test test) {
        return test instanceof TestSuite suite
                ? dynamicContainer(
                        suite.getName(),
                        Collections.list(suite.tests()).stream().map(SluiceQueueSuiteTest::node))
                : dynamicTest(test.toString(), ((TestCase) test)::runBare);
    }
}
