package dev.sluice.benchmarks.kafka;

import java.util.List;
import java.util.stream.Stream;

/** One kind of input, and one row of each table. */
record Row(Keys keys, Work work) {

    static List<Row> all() {
        return Stream.of(Keys.values())
                .flatMap(keys -> Stream.of(Work.values()).map(work -> new Row(keys, work)))
                .toList();
    }

    boolean isEmpty() {
        return work == Work.EMPTY;
    }

    /** Whether more threads would raise the limit. */
    boolean isBoundByThreads() {
        return keys == Keys.UNIFORM && !isEmpty();
    }

    String name() {
        return keys.label + "-" + work.label;
    }
}
