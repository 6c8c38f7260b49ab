package dev.sluice.benchmarks.kafka;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * The scores of one contender, with one choice of settings, on one row.
 *
 * @param scores one for each JVM, which is empty if that one failed
 */
record Result(Row row, Entry entry, Settings settings, List<Optional<Score>> scores) {

    /** One broken order is enough to void the others' scores. */
    boolean failed() {
        return scores.stream().anyMatch(Optional::isEmpty);
    }

    boolean cutShort() {
        return scores.stream().flatMap(Optional::stream).anyMatch(Score::cutShort);
    }

    double perSecond() {
        return median(Score::perSecond);
    }

    double median(ToDoubleFunction<Score> measure) {
        return Quantiles.median().compute(sorted(measure));
    }

    /** The median, and the range if there is one. */
    String describe(String format, ToDoubleFunction<Score> measure) {
        if (failed()) {
            return "failed";
        }
        double[] values = sorted(measure);
        String median = String.format(Locale.ROOT, format, median(measure));
        return values.length == 1
                ? median
                : median
                        + String.format(
                                Locale.ROOT, " (" + format + "-" + format + ")", values[0], values[values.length - 1]);
    }

    String describeRate() {
        return describe("%,.0f", Score::perSecond) + (cutShort() ? "*" : "");
    }

    String describeCpu() {
        return describe("%.1f", Score::cpuMicrosPerRecord);
    }

    String describeShare() {
        return describe("%.1f%%", score -> 100 * score.shareOfLimit(entry.threads()));
    }

    private double[] sorted(ToDoubleFunction<Score> measure) {
        return scores.stream()
                .flatMap(Optional::stream)
                .mapToDouble(measure)
                .sorted()
                .toArray();
    }
}
