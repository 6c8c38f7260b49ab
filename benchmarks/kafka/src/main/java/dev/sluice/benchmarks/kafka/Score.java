package dev.sluice.benchmarks.kafka;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;

/**
 * What one JVM measured.
 *
 * @param records how many finished
 * @param cutShort whether the time ran out first
 */
record Score(int records, long nanos, long cpuNanos, HandlerTime handlerTime, boolean cutShort) {

    private static final String PREFIX = "score ";

    double perSecond() {
        return records * 1e9 / nanos;
    }

    double cpuMicrosPerRecord() {
        return cpuNanos / 1e3 / records;
    }

    /** The rate over the limit. Both count the same records, so this is the ideal time over the real one. */
    double shareOfLimit(int threads) {
        return handlerTime.idealSeconds(threads) * 1e9 / nanos;
    }

    /** The line that a child JVM prints for its parent. */
    String encode() {
        return PREFIX
                + Joiner.on(' ')
                        .join(
                                records,
                                nanos,
                                cpuNanos,
                                handlerTime.totalNanos(),
                                handlerTime.hottestKeyNanos(),
                                cutShort);
    }

    static Optional<Score> decode(String line) {
        if (!line.startsWith(PREFIX)) {
            return Optional.empty();
        }
        List<String> fields = Splitter.on(' ').splitToList(line.substring(PREFIX.length()));
        return Optional.of(new Score(
                Integer.parseInt(fields.get(0)),
                Long.parseLong(fields.get(1)),
                Long.parseLong(fields.get(2)),
                new HandlerTime(Long.parseLong(fields.get(3)), Long.parseLong(fields.get(4))),
                Boolean.parseBoolean(fields.get(5))));
    }
}
