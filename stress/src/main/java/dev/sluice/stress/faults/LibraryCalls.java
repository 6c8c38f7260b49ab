package dev.sluice.stress.faults;

import java.util.regex.Pattern;

/** Which methods of the JDK and Guava may allocate: all but those that are listed here. */
final class LibraryCalls {

    /** Methods that the pool's own classes inherit. All their others are instrumented themselves. */
    private static final Pattern INHERITED = Pattern.compile("completeExceptionally|whenComplete");

    /** Reading these takes a lock, which allocates under contention, or makes an entry. */
    private static final Pattern NEVER_PLAIN = Pattern.compile("\\w*Blocking(Queue|Deque)|DelayQueue|ThreadLocal");

    /** The functional interfaces are here because what they call is instrumented, or is the harness's. */
    private static final Pattern PLAIN_CLASSES = Pattern.compile("Math|VarHandle|LockSupport|Atomic\\w+|TimeUnit|Enum"
            + "|ThreadLocalRandom|Preconditions|Verify|Reference|Runnable|Callable|\\w*(Function|Consumer|Supplier"
            + "|Predicate|Operator)|Comparator|Comparable|Iterator|Delayed|LongMath|IntMath|Ints|Longs|Runtime"
            + "|Thread\\$UncaughtExceptionHandler");

    private static final Pattern PLAIN_METHODS =
            Pattern.compile("<init>|is[A-Z]\\w*|has[A-Z]\\w*|\\w+Value|get|size|length"
                    + "|get(Class|Key|Name|Cause|Id|State|Count|Seconds|Nano|First|Last|OrDefault|UncaughtExceptionHandler"
                    + "|ContextClassLoader)|equals|hashCode|identityHashCode|compare\\w*|contains\\w*|indexOf|ordinal|name"
                    + "|peek\\w*|poll\\w*|remove(First|Last)?|clear|set|fill|arraycopy|refersTo|cast|nanoTime|currentTimeMillis"
                    + "|requireNonNull\\w*|checkIndex|orElse|orElseThrow|ifPresent|empty\\w*|toNanos|toMillis|min|max|signum"
                    + "|numberOf\\w+|\\w+OneBit|bitCount|currentThread|threadId|interrupt|interrupted|yield|onSpinWait|holdsLock"
                    + "|setContextClassLoader|unlock\\w*|try(Write)?Lock|signal|signalAll|notify|notifyAll|countDown|release|complete"
                    + "|throwIfUnchecked|throwIfInstanceOf|desiredAssertionStatus|tryOptimisticRead|validate|setDaemon"
                    + "|setName|setPriority|directExecutor|getClassLoader|getClassName|toSeconds|getPriority");

    private LibraryCalls() {}

    static boolean mayAllocate(String owner, String method, String types) {
        if (owner.startsWith("dev/sluice/")) {
            return INHERITED.matcher(method).matches();
        }
        String type = owner.substring(owner.lastIndexOf('/') + 1);
        if (NEVER_PLAIN.matcher(type).matches() || (type.endsWith("Future") && method.equals("get"))) {
            return !method.equals("<init>");
        }
        boolean constant = method.equals("of") && types.startsWith("()");
        boolean cachedBox = type.equals("Boolean");
        boolean partOfConcatenation = type.equals("StringBuilder"); // Its "new" is the one site for them all.
        return !constant
                && !cachedBox
                && !partOfConcatenation
                && !PLAIN_CLASSES.matcher(type).matches()
                && !PLAIN_METHODS.matcher(method).matches();
    }
}
