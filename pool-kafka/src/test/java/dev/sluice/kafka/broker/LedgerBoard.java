package dev.sluice.kafka.broker;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Memory that the ledger's processes share. Its counter orders what they do, with no trust in their clocks. */
final class LedgerBoard {

    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final int TICKS = 0;
    private static final int SLOW_FROM = Long.BYTES;
    private static final int LEAVER = 2 * Long.BYTES;

    private final ByteBuffer memory;

    LedgerBoard(Path folder) throws IOException {
        try (FileChannel file = FileChannel.open(folder.resolve("board"), CREATE, READ, WRITE)) {
            memory = file.map(FileChannel.MapMode.READ_WRITE, 0, 3 * Long.BYTES);
        }
    }

    /** Each try takes a tick as it starts, and one more if it succeeds. */
    long tick() {
        return (long) LONGS.getAndAdd(memory, TICKS, 1L);
    }

    long ticks() {
        return (long) LONGS.getVolatile(memory, TICKS);
    }

    /** The handlers slow down by themselves, so they cannot run past that point while the test is not looking. */
    void slowDownAfter(long ticks) {
        LONGS.setVolatile(memory, SLOW_FROM, ticks() + ticks);
    }

    void speedUp() {
        LONGS.setVolatile(memory, SLOW_FROM, Long.MAX_VALUE);
    }

    boolean isSlow() {
        return ticks() >= (long) LONGS.getVolatile(memory, SLOW_FROM);
    }

    /** Members are numbered from 1. */
    void askToLeave(int member) {
        LONGS.setVolatile(memory, LEAVER, (long) member);
    }

    boolean isAskedToLeave(int member) {
        return (long) LONGS.getVolatile(memory, LEAVER) == member;
    }
}
