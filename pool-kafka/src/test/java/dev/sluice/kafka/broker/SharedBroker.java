package dev.sluice.kafka.broker;

import dev.sluice.broker.Broker;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives each test its own {@link Topic}, on one broker that JUnit closes after the last test. */
final class SharedBroker implements ParameterResolver {

    private static final Namespace NAMESPACE = Namespace.create(SharedBroker.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Topic.class;
    }

    @Override
    public Topic resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Broker broker =
                context.getRoot().getStore(NAMESPACE).computeIfAbsent(Broker.class, unused -> start(), Broker.class);
        Topic topic = new Topic(broker);
        context.getStore(NAMESPACE).put(topic.name, topic); // The store closes it after the test.
        return topic;
    }

    private static Broker start() {
        KafkaLogging.keepQuiet();
        try {
            return new Broker();
        } catch (IOException | InterruptedException | ExecutionException failure) {
            throw new IllegalStateException("the broker did not start", failure);
        }
    }
}
