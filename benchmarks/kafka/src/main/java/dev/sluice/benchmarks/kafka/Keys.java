package dev.sluice.benchmarks.kafka;

import java.util.Arrays;
import java.util.SplittableRandom;

/** How records are spread over the keys. */
enum Keys {
    UNIFORM("uniform", 0),
    /** The hottest key has a tenth of the records, so ten threads would be enough. */
    SKEWED("skewed", 1);

    static final int COUNT = 10_000;

    final String label;

    @SuppressWarnings("ImmutableEnumChecker") // Only the constructor writes to it.
    private final double[] cumulativeWeights = new double[COUNT];

    Keys(String label, double zipfExponent) {
        this.label = label;
        Arrays.setAll(cumulativeWeights, key -> Math.pow(key + 1, -zipfExponent));
        Arrays.parallelPrefix(cumulativeWeights, Double::sum);
    }

    int next(SplittableRandom random) {
        int found = Arrays.binarySearch(cumulativeWeights, random.nextDouble(cumulativeWeights[COUNT - 1]));
        return found >= 0 ? found : -found - 1;
    }
}
