package dev.sluice.stress.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.reflect.ClassPath;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On Java 25 these call sites can fail for good if they are linked while the heap is full, so the build leaves none. */
class CallSitesTest {
    @ParameterizedTest
    @ValueSource(classes = {Pool.class, Sluice.class})
    void theBuiltModuleLinksNoLambdaAndNoStringConcatenation(Class<?> member) throws IOException {
        URL[] module = {member.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(module, null)) {
            Set<ClassPath.ClassInfo> classes = ClassPath.from(loader).getAllClasses();
            List<String> linking = new ArrayList<>();
            for (ClassPath.ClassInfo type : classes) {
                String bytes = type.asCharSource(ISO_8859_1).read();
                if (bytes.contains("LambdaMetafactory") || bytes.contains("StringConcatFactory")) {
                    linking.add(type.getName());
                }
            }

            assertEquals(List.of(), linking);
            assertTrue(classes.stream().anyMatch(type -> type.getName().equals(member.getName())));
        }
    }
}
