package dev.sluice.support;

public final class Unprintable implements Runnable {
    @Override
    public void run() {}

    @Override
    public String toString() {
        throw new AssertionError("toString was called");
    }
}
