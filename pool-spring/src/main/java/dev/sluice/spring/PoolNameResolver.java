package dev.sluice.spring;

import static dev.sluice.spring.PoolDefinitions.POOL_ELEMENT;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Decides which spellings are one pool. Boot ignores case and separators in a name that is not in brackets, and an
 * environment variable can have neither. So spellings that differ only in those are one pool where that is clearly
 * meant, and an error where it is not.
 */
final class PoolNameResolver {

    private static final CharMatcher SIGNIFICANT = CharMatcher.forPredicate(Character::isLetterOrDigit);
    private static final Pattern WORD_BREAK = Pattern.compile("[^\\p{L}\\d]+|(?<=[\\p{Ll}\\d])(?=\\p{Lu})");

    private record Spelling(String text, boolean bracketed, ConfigurationPropertySource source) {

        Spelling(ConfigurationPropertySource source, ConfigurationPropertyName property) {
            this(property.getElement(POOL_ELEMENT, Form.ORIGINAL), isBracketed(source, property), source);
        }

        /** Boot puts brackets round a number in the name of a variable. */
        private static boolean isBracketed(ConfigurationPropertySource source, ConfigurationPropertyName property) {
            return property.chop(POOL_ELEMENT + 1).isLastElementIndexed()
                    && !(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource);
        }

        String normalized() {
            return Ascii.toLowerCase(SIGNIFICANT.retainFrom(text));
        }

        boolean isFromVariable() {
            return source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource && text.equals(normalized());
        }

        /** As when the command line has {@code orderEvents} or {@code orderevents} for a file's {@code order-events}. */
        boolean overrides(Spelling other) {
            return !source.equals(other.source)
                    && (text.equals(normalized()) || other.text.equals(normalized()) || words().equals(other.words()));
        }

        private String words() {
            return Ascii.toLowerCase(WORD_BREAK.matcher(text).replaceAll("-"));
        }

        String property() {
            return PoolDefinitions.POOLS + (bracketed ? "[" + text + "]" : "." + text);
        }
    }

    private final SetMultimap<String, Spelling> byNormalizedName = LinkedHashMultimap.create();

    /** Records a property of a pool. All must be added before any is looked up. */
    void add(ConfigurationPropertySource source, ConfigurationPropertyName property) {
        Spelling added = new Spelling(source, property);
        if (added.isFromVariable()) {
            return;
        }
        for (Spelling known : byNormalizedName.get(added.normalized())) {
            if (!known.text.equals(added.text) && !(known.bracketed && added.bracketed) && !added.overrides(known)) {
                throw new InvalidConfigurationPropertyValueException(
                        added.property(),
                        "",
                        "Boot cannot tell " + added.property() + " from " + known.property()
                                + ". Spell them alike if they are one pool. If they are two, rename one, or put both"
                                + " names in brackets.");
            }
        }
        byNormalizedName.put(added.normalized(), added);
    }

    /** The name of the pool that {@code property} belongs to. */
    String of(ConfigurationPropertySource source, ConfigurationPropertyName property) {
        Spelling spelling = new Spelling(source, property);
        List<Spelling> alike = List.copyOf(byNormalizedName.get(spelling.normalized()));
        List<String> exact = alike.stream()
                .filter(Spelling::bracketed)
                .map(Spelling::text)
                .distinct()
                .toList();
        if (spelling.bracketed || alike.isEmpty()) {
            return spelling.text;
        }
        if (exact.size() > 1) {
            throw new InvalidConfigurationPropertyValueException(
                    spelling.property(), "", "It could mean any of the pools " + exact + ". Rename all but one.");
        }
        return exact.isEmpty() ? alike.get(0).text : exact.get(0);
    }
}
