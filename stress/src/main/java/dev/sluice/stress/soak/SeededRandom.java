package dev.sluice.stress.soak;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** One thread's seeded choices. */
final class SeededRandom {
    private final SplittableRandom random;

    SeededRandom(long seed) {
        random = new SplittableRandom(seed);
    }

    /** A generator for another thread. */
    SeededRandom fork() {
        return new SeededRandom(random.nextLong());
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int odds) {
        return below(odds) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** From {@code least} to {@code most} picks. One that comes up twice stays twice, and so weighs more. */
    <T> List<T> some(List<T> choices, int least, int most) {
        return Stream.generate(() -> pick(choices))
                .limit(random.nextInt(least, most + 1))
                .toList();
    }
}
