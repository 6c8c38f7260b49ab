package dev.sluice.benchmarks.kafka;

import java.util.List;
import java.util.stream.Stream;

/** A contender at a size: one column of the tables. */
record Entry(Contender contender, int threads) {

    /** The most that {@code OrderedConsumer} chooses by itself. */
    static final int MOST_THREADS = 1_000;

    static List<Entry> of(Row row, int threads) {
        Stream<Entry> contenders = Stream.of(Contender.values())
                .filter(contender -> contender != Contender.BARE || row.isEmpty())
                .map(contender -> new Entry(contender, contender == Contender.ADAPTIVE ? MOST_THREADS : threads));
        Stream<Entry> sizes = (row.isEmpty() ? Stream.of(2, 8, 64) : Stream.of(64, 256, MOST_THREADS))
                .map(size -> new Entry(Contender.SLUICE, size));
        return Stream.concat(contenders, sizes).distinct().toList();
    }

    String name() {
        return contender == Contender.SLUICE ? contender.label + "-" + threads : contender.label;
    }
}
