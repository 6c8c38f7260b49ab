package dev.sluice.dropin;

import dev.sluice.support.QueueKind;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.AnnotationBasedArgumentsProvider;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Runs a test once for each {@link Subject} that it applies to. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@ArgumentsSource(On.Grid.class)
@interface On {

    Queues[] value() default {Queues.BOUNDED, Queues.UNBOUNDED, Queues.HAND_OFF, Queues.DELAY};

    /** False where a builder's pool cannot take part, or is documented to differ. */
    boolean builder() default true;

    enum Queues {
        BOUNDED,
        UNBOUNDED,
        HAND_OFF,
        DELAY;

        Stream<Subject> subjects() {
            return switch (this) {
                case BOUNDED -> Subject.on(QueueKind.bounded());
                case UNBOUNDED -> Subject.on(QueueKind.TRANSFER, QueueKind.PRIORITY);
                case HAND_OFF -> Subject.on(QueueKind.SYNCHRONOUS, QueueKind.SLUICE_HAND_OFF);
                case DELAY -> Subject.onDelayQueue();
            };
        }
    }

    final class Grid extends AnnotationBasedArgumentsProvider<On> {

        @Override
        protected Stream<Arguments> provideArguments(
                ParameterDeclarations parameters, ExtensionContext context, On on) {
            return Arrays.stream(on.value())
                    .flatMap(Queues::subjects)
                    .filter(subject -> on.builder() || subject.canBeSubclassed())
                    .map(Arguments::of);
        }
    }
}
