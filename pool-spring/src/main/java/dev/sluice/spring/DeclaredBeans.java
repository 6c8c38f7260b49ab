package dev.sluice.spring;

import java.util.function.Supplier;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;

/** Registers the beans that come from properties, and tells them from the application's own. */
final class DeclaredBeans {

    private static final String DECLARED = DeclaredBeans.class.getName();

    private DeclaredBeans() {}

    static void register(BeanDefinitionRegistry registry, String name, Class<?> type, Supplier<?> supplier) {
        RootBeanDefinition definition = new RootBeanDefinition(type);
        definition.setInstanceSupplier(supplier);
        definition.setLazyInit(false); // A bad setting stops start-up under spring.main.lazy-initialization too.
        definition.setAttribute(DECLARED, true);
        // No code is generated for it ahead of time. It is registered again at each start, from that start's
        // properties.
        definition.setAttribute(BeanRegistrationAotProcessor.IGNORE_REGISTRATION_ATTRIBUTE, true);
        registry.registerBeanDefinition(name, definition);
    }

    /** Whether properties declare this bean, here or in an ancestor. */
    static boolean isDeclared(ConfigurableListableBeanFactory beans, String name) {
        return beans.containsLocalBean(name)
                ? beans.containsBeanDefinition(name)
                        && beans.getBeanDefinition(name).hasAttribute(DECLARED)
                : beans.getParentBeanFactory() instanceof ConfigurableListableBeanFactory parent
                        && isDeclared(parent, name);
    }

    static boolean isInherited(ConfigurableListableBeanFactory beans, String name) {
        return !beans.containsLocalBean(name) && isDeclared(beans, name);
    }
}
