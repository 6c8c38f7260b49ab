package dev.sluice.internal.adaptive;

/** Consecutive samples at one limit. <em>Throughput</em> counts only the tasks that succeeded. Times are in nanoseconds. */
final class Window {

    /** With fewer, the scatter of the samples says too little about the error. */
    private static final int MIN_SAMPLES = 5;

    private static final int MIN_TASKS = 10;
    private static final int BATCHES = 10;

    private final int limit;
    private int samples;
    private long nanos;
    private long nanosHeldBack;
    private long succeeded;
    private long finished;
    private double busyNanos;

    /** The samples in a few consecutive batches, which are merged in pairs when all are full. */
    private final double[] batchNanos = new double[BATCHES];

    private final double[] batchSucceeded = new double[BATCHES];
    private int samplesPerBatch = 1;

    Window(int limit) {
        this.limit = limit;
    }

    void add(Sample sample) {
        if (samples == BATCHES * samplesPerBatch) {
            mergePairs(batchNanos);
            mergePairs(batchSucceeded);
            samplesPerBatch *= 2;
        }
        batchNanos[samples / samplesPerBatch] += (double) sample.nanos();
        batchSucceeded[samples / samplesPerBatch] += (double) sample.succeeded();
        samples++;
        nanos += sample.nanos();
        nanosHeldBack += sample.isHeldBackBy(limit) ? sample.nanos() : 0;
        succeeded += sample.succeeded();
        finished += sample.finished();
        busyNanos += (double) sample.running() * sample.nanos();
    }

    private static void mergePairs(double[] batches) {
        for (int i = 0; i < BATCHES; i++) {
            batches[i] = i < BATCHES / 2 ? batches[2 * i] + batches[2 * i + 1] : 0;
        }
    }

    int limit() {
        return limit;
    }

    long nanos() {
        return nanos;
    }

    /** Whether there is enough to go by, including {@code turns} tasks for each place under the limit. */
    boolean covers(int turns) {
        return samples >= MIN_SAMPLES && finished >= Math.max(MIN_TASKS, (long) turns * limit);
    }

    /** Whether the demand, and not the limit, has set the throughput for much of the time. */
    boolean hasSpareRoom() {
        return samples >= MIN_SAMPLES && nanosHeldBack < 0.7 * nanos;
    }

    boolean wasEverHeldBack() {
        return nanosHeldBack > 0;
    }

    boolean isEmpty() {
        return finished == 0;
    }

    boolean onlyFailed() {
        return succeeded == 0;
    }

    double meanRunning() {
        return busyNanos / nanos;
    }

    /** Tasks a second. Half a task stands for none, so that two of these can always be compared. */
    double throughput() {
        return Math.max(0.5, (double) succeeded) * 1e9 / Math.max(1, nanos);
    }

    /** The standard error of the throughput, as a share of it. Batches are used, since neighbouring samples are alike. */
    double error() {
        int batches = 0;
        double squares = 0;
        for (; batches < BATCHES && batchNanos[batches] > 0; batches++) {
            squares += batchSucceeded[batches] * batchSucceeded[batches] / batchNanos[batches];
        }
        double scatter = squares * nanos / ((double) succeeded * succeeded) - 1;
        return succeeded == 0 ? 0 : Math.sqrt(Math.max(0, scatter) / Math.max(1, batches - 1));
    }

    /** The time that tasks ran for each success. By Little's law, this needs no task to be timed. */
    double runTime() {
        return busyNanos / Math.max(0.5, (double) succeeded);
    }
}
