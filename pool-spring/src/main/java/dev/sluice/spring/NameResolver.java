package dev.sluice.spring;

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
 * Decides which spellings, within one group such as {@code sluice.pools}, are one name. Boot ignores case and separators in a name that is not in brackets, and an
 * environment variable can have neither. So spellings that differ only in those are one name where that is clearly
 * meant, and an error where it is not.
 */
final class NameResolver {

    private static final CharMatcher SIGNIFICANT = CharMatcher.forPredicate(Character::isLetterOrDigit);
    private static final Pattern WORD_BREAK = Pattern.compile("[^\\p{L}\\d]+|(?<=[\\p{Ll}\\d])(?=\\p{Lu})");

    private record Spelling(String text, boolean bracketed, ConfigurationPropertySource source) {

        Spelling(ConfigurationPropertySource source, ConfigurationPropertyName property, int element) {
            this(property.getElement(element, Form.ORIGINAL), isBracketed(source, property.chop(element + 1)), source);
        }

        /** Boot puts brackets round a number in the name of a variable. */
        private static boolean isBracketed(ConfigurationPropertySource source, ConfigurationPropertyName property) {
            return property.isLastElementIndexed()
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

        String property(String group) {
            return group + (bracketed ? "[" + text + "]" : "." + text);
        }
    }

    private final SetMultimap<String, Spelling> byNormalizedName = LinkedHashMultimap.create();

    private final String group;

    /** Where the name stands among the elements of a property. */
    private final int element;

    NameResolver(String group, int element) {
        this.group = group;
        this.element = element;
    }

    /** Records a property. All must be added before any is looked up. */
    void add(ConfigurationPropertySource source, ConfigurationPropertyName property) {
        Spelling added = new Spelling(source, property, element);
        if (added.isFromVariable()) {
            return;
        }
        for (Spelling known : byNormalizedName.get(added.normalized())) {
            if (!known.text.equals(added.text) && !(known.bracketed && added.bracketed) && !added.overrides(known)) {
                throw new InvalidConfigurationPropertyValueException(
                        added.property(group),
                        "",
                        "Boot cannot tell " + added.property(group) + " from " + known.property(group)
                                + ". Spell them alike if they are one thing. If they are two, rename one, or put both"
                                + " names in brackets.");
            }
        }
        byNormalizedName.put(added.normalized(), added);
    }

    /** The name that {@code property} is under. */
    String of(ConfigurationPropertySource source, ConfigurationPropertyName property) {
        Spelling spelling = new Spelling(source, property, element);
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
                    spelling.property(group), "", "It could mean any of " + exact + ". Rename all but one.");
        }
        return exact.isEmpty() ? alike.get(0).text : exact.get(0);
    }
}
