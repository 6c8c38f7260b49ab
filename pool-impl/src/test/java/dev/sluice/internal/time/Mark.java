package dev.sluice.internal.time;

/** An alarm that does nothing. */
final class Mark implements Alarm {
    final long time;
    final int serial;
    int stripe;
    Object place;
    int index;

    Mark(long time, int serial) {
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
        return place;
    }

    @Override
    public int indexInBucket() {
        return index;
    }

    @Override
    public void moveTo(Object newPlace, int newIndex) {
        place = newPlace;
        index = newIndex;
    }

    @Override
    public void fire() {}
}
