package dev.sluice.api.internal;

import java.lang.reflect.RecordComponent;
import java.util.StringJoiner;

/** The usual text of a record, under the name of the interface by which users know it. */
final class RecordText {

    private RecordText() {}

    static String of(Class<?> publicType, Record value) {
        StringJoiner text = new StringJoiner(", ", publicType.getSimpleName() + "[", "]");
        for (RecordComponent component : value.getClass().getRecordComponents()) {
            try {
                text.add(component.getName() + "=" + component.getAccessor().invoke(value));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(component + " cannot be read", e);
            }
        }
        return text.toString();
    }
}
