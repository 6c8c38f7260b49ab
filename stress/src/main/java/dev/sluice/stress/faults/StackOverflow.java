package dev.sluice.stress.faults;

import org.jspecify.annotations.Nullable;

/** Recurses to the end of the stack, and on the way back takes one step at each depth until it fits. */
final class StackOverflow implements Fault {

    private final int stepIndex;
    private final boolean inTask;
    private @Nullable Exception outcome;
    private volatile @Nullable Throwable latest;

    StackOverflow(int stepIndex, boolean inTask) {
        this.stepIndex = stepIndex;
        this.inTask = inTask;
    }

    @Override
    public boolean scriptRunsInTask() {
        return inTask;
    }

    @Override
    public void take(int index, Step step, Fixture fixture) throws Exception {
        if (index != stepIndex) {
            step.take(fixture);
            return;
        }
        descend(step, fixture);
        if (outcome != null) {
            throw outcome;
        }
    }

    @SuppressWarnings("InfiniteRecursion") // The overflow is the point.
    private void descend(Step step, Fixture fixture) {
        try {
            descend(step, fixture);
        } catch (StackOverflowError | InternalError | BootstrapMethodError deeper) { // The JDK wraps some as it links.
            latest = deeper;
            try {
                step.take(fixture);
            } catch (Exception e) {
                outcome = e;
            }
        }
    }

    @Override
    public boolean struck() {
        return latest != null;
    }

    @Override
    public @Nullable Throwable sampleError() {
        return latest;
    }
}
