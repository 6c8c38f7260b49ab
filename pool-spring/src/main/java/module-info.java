import org.jspecify.annotations.NullMarked;

/** Sluice pools from the properties of a Spring Boot application. It is open because Spring works by reflection. */
@NullMarked
open module dev.sluice.spring {
    requires transitive dev.sluice;
    requires transitive spring.core;
    requires spring.aop;
    requires spring.beans;
    requires spring.boot;
    requires spring.boot.autoconfigure;
    requires spring.context;
    requires static dev.sluice.metrics;
    requires static jakarta.servlet;
    requires static org.jspecify;
    requires static spring.boot.actuator;
    requires static spring.boot.actuator.autoconfigure;
    requires static spring.web;
    requires static spring.webmvc;

    exports dev.sluice.spring;
}
