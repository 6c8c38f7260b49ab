package dev.sluice.internal.time;

/** An alarm that does nothing. */
final class FakeAlarm implements Alarm {
    final long time;
    final int serial;
    int stripe;
    Object bucket;
    int index;

    FakeAlarm(long time, int serial) {
        this.time = time;
        this.serial = serial;
    }

    @Override
    public long time() {
        return time;
    }

    @Override
    public int stripe() {
        return stripe;
    }

    @Override
    public Object bucket() {
        return bucket;
    }

    @Override
    public int indexInBucket() {
        return index;
    }

    @Override
    public void moveTo(Object newBucket, int newIndex) {
        bucket = newBucket;
        index = newIndex;
    }

    @Override
    public void fire() {}
}
