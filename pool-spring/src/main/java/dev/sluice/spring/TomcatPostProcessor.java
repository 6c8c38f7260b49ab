package dev.sluice.spring;

import static java.util.Objects.requireNonNull;

import com.google.common.reflect.TypeToken;
import dev.sluice.api.Pool;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.util.ReflectionUtils;

/**
 * Has Tomcat run its requests on a pool. It adds a connector customizer, because those run after Boot has set
 * its executor of virtual threads. It works by reflection, since Tomcat's factory is in another package in each Boot.
 */
record TomcatPostProcessor(BeanFactory beans, String poolName) implements BeanPostProcessor {

    private static final String SERVER_FACTORY = "org.springframework.boot.web.server.WebServerFactory";

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (TypeToken.of(bean.getClass()).getTypes().rawTypes().stream()
                .anyMatch(type -> type.getName().equals(SERVER_FACTORY))) {
            addCustomizer(bean);
        }
        return bean;
    }

    private void addCustomizer(Object factory) {
        Method add = BeanUtils.findMethodWithMinimalParameters(factory.getClass(), "addConnectorCustomizers");
        if (add == null) {
            throw new InvalidConfigurationPropertyValueException(
                    Declarations.TOMCAT_EXECUTOR,
                    poolName,
                    "The web server is made by " + factory.getClass().getName()
                            + ", and is not Tomcat. Remove this property.");
        }
        Class<?> type = add.getParameterTypes()[0].getComponentType();
        MethodInterceptor customize = call -> {
            for (Object connector : call.getArguments()) {
                new BeanWrapperImpl(requireNonNull(connector))
                        .setPropertyValue("protocolHandler.executor", beans.getBean(poolName, Pool.class));
            }
            return null;
        };
        Object customizers = Array.newInstance(type, 1);
        Array.set(customizers, 0, ProxyFactory.getProxy(type, customize));
        ReflectionUtils.invokeMethod(add, factory, customizers);
    }
}
