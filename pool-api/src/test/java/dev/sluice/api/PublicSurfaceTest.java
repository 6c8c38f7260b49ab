package dev.sluice.api;

import static java.lang.reflect.Modifier.isProtected;
import static java.lang.reflect.Modifier.isPublic;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.google.common.reflect.ClassPath;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A public type can gain members without breaking a program, and shows nothing of the implementation. */
class PublicSurfaceTest {

    static List<Class<?>> publicTypes() throws IOException {
        return ClassPath.from(Pool.class.getClassLoader()).getAllClasses().stream()
                .filter(type -> type.getPackageName().equals(Pool.class.getPackageName()))
                .<Class<?>>map(ClassPath.ClassInfo::load)
                .filter(type -> isPublic(type.getModifiers()))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("publicTypes")
    void isNoRecordAndHasNoPublicConstructorUnlessItIsAnException(Class<?> type) {
        assertFalse(type.isRecord());
        assertEquals(Throwable.class.isAssignableFrom(type), type.getConstructors().length > 0);
    }

    @ParameterizedTest
    @MethodSource("publicTypes")
    void hasNoProtectedMethodAndNamesNoInternalType(Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            assertFalse(isProtected(method.getModifiers()), method::toString);
            assertFalse(method.toGenericString().contains(".internal."), method::toString);
        }
    }
}
