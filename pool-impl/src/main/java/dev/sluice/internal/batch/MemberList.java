package dev.sluice.internal.batch;

import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.SpinParkLock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The members of a group that may not have exited, in the order that they were forked. A member does not remove itself,
 * so that workers take no lock. Forkers sweep the list instead, whenever it has grown fourfold.
 */
final class MemberList {

    private static final int SMALLEST_SWEEP = 256;

    private final SpinParkLock lock;

    /** Null once the members have been stopped. */
    private @Nullable List<GroupMember<?>> members = new ArrayList<>();

    private int sweepAt = SMALLEST_SWEEP;

    MemberList(AdaptiveSpinner spinner) {
        lock = new SpinParkLock(spinner);
    }

    /** Does nothing after {@link #stopAll}. */
    void add(GroupMember<?> member) {
        lock.lock();
        try {
            if (members != null) {
                if (members.size() >= sweepAt) {
                    members = sweep(members);
                }
                members.add(member);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Makes a new list, since a store into an object of the old generation costs a garbage collector's barrier. */
    private List<GroupMember<?>> sweep(List<GroupMember<?>> all) {
        List<GroupMember<?>> kept = new ArrayList<>(SMALLEST_SWEEP);
        for (GroupMember<?> member : all) {
            if (!member.hasExited()) {
                kept.add(member);
            }
        }
        sweepAt = Math.max(SMALLEST_SWEEP, 4 * kept.size());
        return kept;
    }

    void removeExited() {
        lock.lock();
        try {
            if (members != null) {
                members.removeIf(GroupMember::hasExited);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Called once. Never throws. */
    void stopAll() {
        lock.lock();
        List<GroupMember<?>> listed = members;
        members = null;
        lock.unlock();
        for (int i = 0; listed != null && i < listed.size(); i++) { // An iterator would be allocated.
            try {
                listed.get(i).stop();
            } catch (OutOfMemoryError e) {
                // It may still be queued. The worker that takes it finds the group stopped.
            }
        }
    }
}
