package dev.sluice.internal.util;

/** Spreads threads over a few copies of something that they all write, so that two seldom meet at one. */
final class Stripes {

    static final int COUNT =
            Integer.highestOneBit(Math.min(4 * Runtime.getRuntime().availableProcessors(), 64));

    private Stripes() {}

    @SuppressWarnings("deprecation") // Java 17 has no threadId().
    static int of(Thread thread) {
        return (int) thread.getId() & (COUNT - 1);
    }
}
