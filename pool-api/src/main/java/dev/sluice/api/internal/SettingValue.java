package dev.sluice.api.internal;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Growth;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.Sizing;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of one named setting, read as people type it. Each failure names the key as typed, the value and the rule. */
record SettingValue(String key, String text) {

    /** Includes the no-break space, which pasted text often has. */
    private static final CharMatcher BLANK = CharMatcher.whitespace();

    private static final CharMatcher PRINTABLE = CharMatcher.inRange(' ', '~').or(CharMatcher.anyOf("µμ"));

    private static final CharMatcher SEPARATOR = BLANK.or(CharMatcher.anyOf("-_"));

    /** Properties files and Docker's env files keep the quotes that people put around a value. */
    private static final Pattern QUOTED = Pattern.compile("^([\"'])\\h*(.*?)\\h*\\1$");

    private static final Pattern INTEGER = Pattern.compile("[+-]?(\\d+|\\d{1,3}([,_\\h]\\d{3})+)");
    private static final Pattern AMOUNT = Pattern.compile("\\h*(\\d{1,19}(?:\\.\\d{1,19})?)\\h*([a-zµμ]+)");
    private static final Pattern BLOCK_FOR = Pattern.compile("block[\\h:(]+([^()]+)\\)?");

    private static final ImmutableMap<String, Duration> UNITS = units();

    /** Removes what makes no difference to a name or a keyword: letter case, spaces, hyphens and underscores. */
    static String normalize(String name) {
        return Ascii.toLowerCase(SEPARATOR.removeFrom(name));
    }

    /** Escapes as in a Java string, so that a message stays on one line and shows invisible and look-alike characters. */
    static String escape(String typed) {
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < typed.length(); i++) {
            char c = typed.charAt(i);
            switch (c) {
                case '\n' -> shown.append("\\n");
                case '\r' -> shown.append("\\r");
                case '\t' -> shown.append("\\t");
                case '\\' -> shown.append("\\\\");
                default -> shown.append(PRINTABLE.matches(c) ? String.valueOf(c) : "\\u%04X".formatted((int) c));
            }
        }
        return shown.toString();
    }

    SettingValue {
        text = QUOTED.matcher(BLANK.trimFrom(text)).replaceFirst("$2");
    }

    /** @param keywords what else the setting takes, for the message */
    private int asInt(String keywords) {
        if (INTEGER.matcher(text).matches()) {
            Integer value = Ints.tryParse(
                    CharMatcher.inRange('0', '9').or(CharMatcher.is('-')).retainFrom(text));
            if (value != null) {
                return value;
            }
        }
        throw invalid("a whole number of at most 2,147,483,647, such as 8 or 10,000, or " + keywords);
    }

    int asBound() {
        return normalize(text).equals("unbounded") ? Integer.MAX_VALUE : asInt("unbounded");
    }

    int asThreads() {
        return switch (normalize(text)) {
            case "cpubound" -> Sizing.cpuBound();
            case "iobound" -> Sizing.ioBound();
            case "unbounded" -> Integer.MAX_VALUE;
            default -> asInt("cpu-bound, io-bound or unbounded");
        };
    }

    boolean asBoolean() {
        return switch (normalize(text)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw invalid("true or false");
        };
    }

    AdaptiveMode asAdaptiveMode() {
        return switch (normalize(text)) {
            case "true", "yes", "on" -> AdaptiveMode.ON;
            case "false", "no", "off" -> AdaptiveMode.OFF;
            case "observe" -> AdaptiveMode.OBSERVE;
            default -> throw invalid("true, false or observe");
        };
    }

    Growth asGrowth() {
        return switch (normalize(text)) {
            case "queuefirst" -> Growth.QUEUE_FIRST;
            case "threadsfirst" -> Growth.THREADS_FIRST;
            default -> throw invalid("queue-first or threads-first");
        };
    }

    RejectHandler asHandler() {
        Matcher timed = BLOCK_FOR.matcher(Ascii.toLowerCase(text));
        if (timed.matches()) {
            return RejectHandler.block(new SettingValue("the timeout of block(...)", timed.group(1)).asDuration());
        }
        return switch (normalize(text).replace("()", "")) {
            case "abort" -> RejectHandler.abort();
            case "callerruns" -> RejectHandler.callerRuns();
            case "discard" -> RejectHandler.discard();
            case "discardoldest" -> RejectHandler.discardOldest();
            case "block" -> RejectHandler.block();
            default ->
                throw invalid(
                        "abort, caller-runs, discard, discard-oldest, block, or block with a limit, as in block(500ms)");
        };
    }

    /** YAML reads a bare {@code off} as false, so that means the same. */
    Optional<Duration> asDurationOrNone() {
        boolean none = List.of("none", "off", "false").contains(normalize(text));
        return none ? Optional.empty() : Optional.of(asDuration(", or none"));
    }

    Duration asDuration() {
        return asDuration("");
    }

    private Duration asDuration(String orElse) {
        try {
            return normalize(text).startsWith("p") ? Duration.parse(text) : sumOfAmounts();
        } catch (DateTimeParseException | ArithmeticException e) {
            throw invalid("a duration with its unit, not negative and in whole nanoseconds, such as 500ms, 60s or PT1M"
                    + orElse);
        }
    }

    /** Such as {@code 1.5s} or {@code 1m 30s}. */
    private Duration sumOfAmounts() {
        Matcher amount = AMOUNT.matcher(Ascii.toLowerCase(text));
        BigDecimal nanos = BigDecimal.ZERO;
        do {
            Duration unit = amount.lookingAt() ? UNITS.get(amount.group(2)) : null;
            if (unit == null) {
                throw new DateTimeParseException("no amount with a unit", text, amount.regionStart());
            }
            nanos = nanos.add(new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit.toNanos())));
        } while (amount.region(amount.end(), text.length()).regionStart() < text.length());
        BigDecimal[] parts = nanos.divideAndRemainder(
                BigDecimal.valueOf(Duration.ofSeconds(1).toNanos()));
        return Duration.ofSeconds(parts[0].longValueExact(), parts[1].longValueExact());
    }

    AfterFailure asAfterFailure() {
        return switch (normalize(text)) {
            case "continue" -> AfterFailure.CONTINUE;
            case "halt" -> AfterFailure.HALT;
            default -> throw invalid("continue or halt");
        };
    }

    /**
     * Runs {@code setter}, and has its error start with the key. A value that is printed as {@code current} is skipped:
     * a user's own reject handler cannot be made from its name, but settings that were printed must be accepted back.
     */
    void applyUnlessSame(@Nullable String current, Runnable setter) {
        if (current != null && equals(new SettingValue(key, current))) {
            return;
        }
        try {
            setter.run();
        } catch (IllegalArgumentException | UnsupportedOperationException e) {
            String message = String.valueOf(e.getMessage());
            throw message.startsWith(key + " is ") ? e : new IllegalArgumentException(key + ": " + message, e);
        }
    }

    private IllegalArgumentException invalid(String rule) {
        return new IllegalArgumentException(describe() + ", but must be " + rule + ".");
    }

    String describe() {
        return key + " is \"" + escape(text) + "\"";
    }

    private static ImmutableMap<String, Duration> units() {
        ImmutableMap.Builder<String, Duration> units = ImmutableMap.builder();
        Map.of(
                        ChronoUnit.NANOS, "ns nanos nanosecond nanoseconds",
                        ChronoUnit.MICROS, "us µs μs micros microsecond microseconds",
                        ChronoUnit.MILLIS, "ms millis millisecond milliseconds",
                        ChronoUnit.SECONDS, "s sec secs second seconds",
                        ChronoUnit.MINUTES, "m min mins minute minutes",
                        ChronoUnit.HOURS, "h hr hrs hour hours",
                        ChronoUnit.DAYS, "d day days")
                .forEach((unit, names) ->
                        Splitter.on(' ').split(names).forEach(name -> units.put(name, unit.getDuration())));
        return units.buildOrThrow();
    }
}
