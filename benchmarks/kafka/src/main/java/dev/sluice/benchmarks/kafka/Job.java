package dev.sluice.benchmarks.kafka;

import java.nio.ByteBuffer;

/**
 * What a record's value says. It carries its own time, so that every contender does the same work.
 *
 * @param sequence how many records of its key come before it
 * @param last whether no record of its key comes after it
 */
record Job(int key, int sequence, int micros, boolean last) {

    private static final int BYTES = 100;

    static Job decode(byte[] value) {
        ByteBuffer bytes = ByteBuffer.wrap(value);
        return new Job(bytes.getInt(), bytes.getInt(), bytes.getInt(), bytes.get() != 0);
    }

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putInt(key)
                .putInt(sequence)
                .putInt(micros)
                .put((byte) (last ? 1 : 0))
                .array();
    }
}
