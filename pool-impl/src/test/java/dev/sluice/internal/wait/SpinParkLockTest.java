package dev.sluice.internal.wait;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** One thread plays both parts: it holds the lock, asks for it again, and releases it from inside the wait. */
class SpinParkLockTest {

    private final ScriptedPlatform platform = new ScriptedPlatform();
    private final AdaptiveSpinner spinner = new AdaptiveSpinner(platform);
    private final SpinParkLock lock = new SpinParkLock(spinner);

    private void lockWhileHeld() {
        platform.duringPark = nanos -> lock.unlock();
        lock.lock();
        lock.lock();
    }

    @Test
    void aShortHoldIsWaitedOutWithoutParking() {
        platform.duringSpin = nanos -> lock.unlock();
        lockWhileHeld();

        assertEquals(0, platform.parks.size());
    }

    @Test
    void aLongHoldParksTheWaiter() {
        lockWhileHeld();

        assertEquals(SpinParkLock.TRIES, platform.spins.size());
        assertEquals(1, platform.parks.size());
    }

    @Test
    void withSpinningOffItParksAtOnce() {
        spinner.setEnabled(false);
        lockWhileHeld();

        assertEquals(0, platform.spins.size());
        assertEquals(1, platform.parks.size());
    }
}
