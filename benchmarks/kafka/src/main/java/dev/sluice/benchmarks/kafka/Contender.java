package dev.sluice.benchmarks.kafka;

/** A way to consume a topic. */
enum Contender {
    SLUICE("sluice"),
    ADAPTIVE("sluice-adaptive"),
    REACTOR("reactor-kafka"),
    SMALLRYE("smallrye"),
    BATCH("batch"),
    /** At Kafka's default size of a poll, as most such consumers run. */
    SMALL_BATCH("batch-500"),
    SPRING("spring-kafka"),
    BARE("bare-loop");

    final String label;

    Contender(String label) {
        this.label = label;
    }

    boolean isKeyParallelPeer() {
        return this == REACTOR || this == SMALLRYE || this == BATCH || this == SMALL_BATCH;
    }

    AutoCloseable start(Setup setup) {
        return switch (this) {
            case SLUICE -> SluiceConsumer.startFixed(setup);
            case ADAPTIVE -> SluiceConsumer.startAdaptive(setup);
            case REACTOR -> ReactorConsumer.start(setup);
            case SMALLRYE -> SmallRyeConsumer.start(setup);
            case BATCH, SMALL_BATCH -> BatchConsumer.start(setup);
            case SPRING -> SpringConsumer.start(setup);
            case BARE -> PlainLoop.startBare(setup);
        };
    }
}
