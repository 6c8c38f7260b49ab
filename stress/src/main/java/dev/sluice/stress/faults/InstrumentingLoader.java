package dev.sluice.stress.faults;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.io.Resources;
import java.io.IOException;
import java.net.URL;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Loads the pool with a call of {@link Sites#reach} wherever it may allocate. It loads the harness too, unchanged, so
 * that the harness links to that pool.
 */
final class InstrumentingLoader extends ClassLoader {

    private static final String SITES = "dev/sluice/stress/faults/Sites";

    /** The method that makes a lambda, in the class that the build turns it into. */
    private static final String LAMBDA_FACTORY = "create$";

    InstrumentingLoader() {
        super(InstrumentingLoader.class.getClassLoader());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("dev.sluice.")) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        URL file = getResource(name.replace('.', '/') + ".class");
        if (file == null) {
            throw new ClassNotFoundException(name);
        }
        try {
            byte[] original = Resources.toByteArray(file);
            byte[] code = name.startsWith("dev.sluice.stress.") ? original : instrument(name, original);
            return defineClass(name, code, 0, code.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private static byte[] instrument(String name, byte[] original) {
        String type = name.substring(name.lastIndexOf('.') + 1).replace('$', '.');
        Multiset<String> named = HashMultiset.create();
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        ClassVisitor visitor = new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String types, String generic, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, method, types, generic, thrown);
                // An initializer runs once in a JVM, so it is left to the episodes that have a fresh one.
                // So is making a lambda that captures nothing. Making any other is marked in its caller, by line.
                boolean skipped = method.equals("<clinit>") || method.equals(LAMBDA_FACTORY);
                return skipped ? next : new Marker(next, type + "." + plain(method), named);
            }
        };
        new ClassReader(original).accept(visitor, 0);
        return writer.toByteArray();
    }

    /** Without the characters that a shell would act on. */
    private static String plain(String method) {
        return method.replace("<init>", "new").replace('$', '-');
    }

    /** Names each site as {@code Class.method:line:what}, with a number if there are several such. */
    private static final class Marker extends MethodVisitor {

        private final String method;
        private final Multiset<String> named;
        private int line;

        Marker(MethodVisitor next, String method, Multiset<String> named) {
            super(Opcodes.ASM9, next);
            this.method = method;
            this.named = named;
        }

        private void mark(String what) {
            String site = method + ":" + line + ":" + what;
            int earlier = named.add(site, 1);
            super.visitLdcInsn(earlier == 0 ? site : site + "-" + (earlier + 1));
            super.visitMethodInsn(Opcodes.INVOKESTATIC, SITES, "reach", "(Ljava/lang/String;)V", false);
        }

        @Override
        public void visitLineNumber(int number, Label start) {
            line = number;
            super.visitLineNumber(number, start);
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            super.visitTypeInsn(opcode, type); // First, since stack map frames refer to a NEW by its offset.
            if (opcode == Opcodes.NEW || opcode == Opcodes.ANEWARRAY) {
                mark("new");
            }
        }

        @Override
        public void visitIntInsn(int opcode, int operand) {
            super.visitIntInsn(opcode, operand);
            if (opcode == Opcodes.NEWARRAY) {
                mark("new");
            }
        }

        @Override
        public void visitMultiANewArrayInsn(String type, int dimensions) {
            super.visitMultiANewArrayInsn(type, dimensions);
            mark("new");
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String types, Handle bootstrap, Object... arguments) {
            if (name.equals("toString")) { // A record's. The build leaves no lambda or concatenation in this form.
                mark("concat");
            }
            super.visitInvokeDynamicInsn(name, types, bootstrap, arguments);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String types, boolean isInterface) {
            if (name.equals(LAMBDA_FACTORY) && !types.startsWith("()")) {
                mark("lambda");
            } else if (LibraryCalls.mayAllocate(owner, name, types)) {
                mark(name);
            }
            super.visitMethodInsn(opcode, owner, name, types, isInterface);
        }
    }
}
