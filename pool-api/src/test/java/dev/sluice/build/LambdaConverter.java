package dev.sluice.build;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * A step of the build that turns each lambda and method reference in a folder of classes into an ordinary class,
 * {@code Owner$$Lambda$N}. On Java 25 a lambda that is first linked while the heap is full throws
 * {@code BootstrapMethodError} for the life of the JVM, whereas the loading of a class is tried again.
 */
public final class LambdaConverter implements Opcodes {
    private static final String INFIX = "$$Lambda$"; // Dumps recognize a lambda by this.
    private static final Type OBJECT = Type.getType(Object.class);

    private final ClassNode lambda = new ClassNode();
    private final Type self;
    private final Type[] captured;

    /** Converts the folder {@code args[0]} in place. A class that is already converted is not written again. */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        Map<String, ClassNode> classes = read(folder);
        for (ClassNode type : classes.values()) {
            if (type.name.contains(INFIX) && isStale(type, classes.get(type.nestHostClass))) {
                Files.delete(folder.resolve(type.name + ".class"));
            }
        }
        Set<ClassNode> changed = new HashSet<>();
        for (ClassNode type : classes.values()) {
            convert(type, classes.get(requireNonNullElse(type.nestHostClass, type.name)), changed);
        }
        for (ClassNode type : changed) {
            // The other classes keep their frames, since a call of a factory has the types of the site it replaces.
            ClassWriter writer = new ClassWriter(type.name.contains(INFIX) ? ClassWriter.COMPUTE_FRAMES : 0);
            type.accept(writer);
            Files.write(folder.resolve(type.name + ".class"), writer.toByteArray());
        }
    }

    private static Map<String, ClassNode> read(Path folder) throws IOException {
        Map<String, ClassNode> classes = new TreeMap<>();
        try (Stream<Path> files = Files.find(
                folder, Integer.MAX_VALUE, (file, unused) -> file.toString().endsWith(".class"))) {
            for (Path file : files.toList()) {
                ClassNode type = new ClassNode();
                new ClassReader(Files.readAllBytes(file)).accept(type, 0);
                classes.put(type.name, type);
            }
        }
        return classes;
    }

    /** Whether the lambda's source file has been removed or compiled again. */
    private static boolean isStale(ClassNode lambda, ClassNode host) {
        return host == null || host.nestMembers == null || !host.nestMembers.contains(lambda.name);
    }

    private static void convert(ClassNode owner, ClassNode host, Set<ClassNode> changed) {
        int count = 0;
        for (MethodNode method : owner.methods) {
            method.name = renameIfBody(method.name);
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof InvokeDynamicInsnNode site
                        && site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
                    if (!site.bsm.getName().equals("metafactory")) {
                        throw new IllegalArgumentException(owner.name + "." + method.name + " has a lambda that is"
                                + " serializable or needs markers or bridges. Write it as a class.");
                    }
                    String name = owner.name + INFIX + ++count;
                    method.instructions.set(site, new MethodInsnNode(INVOKESTATIC, name, "create$", site.desc));
                    host.visitNestMember(name); // A nestmate may call the lambda's private body.
                    changed.addAll(List.of(owner, host, new LambdaConverter(name, host, site).lambda));
                }
            }
        }
    }

    /** ArchUnit ignores what a method with javac's name for a body does, unless an invokedynamic leads to it. */
    private static String renameIfBody(String method) {
        return method.matches("lambda\\$.*\\$\\d+") ? method + "$body" : method;
    }

    private LambdaConverter(String name, ClassNode host, InvokeDynamicInsnNode site) {
        self = Type.getObjectType(name);
        captured = Type.getArgumentTypes(site.desc);
        String[] interfaces = {Type.getReturnType(site.desc).getInternalName()};
        lambda.visit(host.version, ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC, name, null, "java/lang/Object", interfaces);
        lambda.visitNestHost(host.name);
        addFactory(site.desc, addConstructor());
        addMethod(site.name, (Type) site.bsmArgs[0], (Handle) site.bsmArgs[1], (Type) site.bsmArgs[2]);
    }

    private Method addConstructor() {
        Method constructor = new Method("<init>", Type.VOID_TYPE, captured);
        GeneratorAdapter code = new GeneratorAdapter(ACC_PRIVATE, constructor, null, null, lambda);
        code.loadThis();
        code.invokeConstructor(OBJECT, new Method("<init>", "()V"));
        for (int i = 0; i < captured.length; i++) {
            lambda.visitField(ACC_PRIVATE | ACC_FINAL, "captured" + i, captured[i].getDescriptor(), null, null);
            code.loadThis();
            code.loadArg(i);
            code.putField(self, "captured" + i, captured[i]);
        }
        code.returnValue();
        return constructor;
    }

    /**
     * A lambda that captures nothing is cached at its first use, not by a static initializer, whose failure would be
     * permanent. Threads that race may each make one, which is harmless, as it has no state.
     */
    private void addFactory(String descriptor, Method constructor) {
        GeneratorAdapter code = new GeneratorAdapter(ACC_STATIC, new Method("create$", descriptor), null, null, lambda);
        if (captured.length == 0) {
            lambda.visitField(ACC_PRIVATE | ACC_STATIC, "instance", self.getDescriptor(), null, null);
            Label absent = code.newLabel();
            code.getStatic(self, "instance", self);
            code.dup(); // It is read once, since a second racy read could see null.
            code.ifNull(absent);
            code.returnValue();
            code.mark(absent);
            code.pop();
        }
        code.newInstance(self);
        code.dup();
        code.loadArgs();
        code.invokeConstructor(self, constructor);
        if (captured.length == 0) {
            code.dup();
            code.putStatic(self, "instance", self);
        }
        code.returnValue();
    }

    /** Adds the interface's method, which passes the captured values and then its own arguments to the target. */
    private void addMethod(String name, Type erased, Handle target, Type instantiated) {
        GeneratorAdapter code =
                new GeneratorAdapter(ACC_PUBLIC, new Method(name, erased.getDescriptor()), null, null, lambda);
        Type owner = Type.getObjectType(target.getOwner());
        Type result = Type.getReturnType(target.getDesc());
        if (target.getTag() == H_NEWINVOKESPECIAL) {
            result = owner;
            code.newInstance(owner);
            code.dup();
        }
        for (int i = 0; i < captured.length; i++) {
            code.loadThis();
            code.getField(self, "captured" + i, captured[i]);
        }
        // Matched from the end, since the captured values come first. Before the target's parameters is its receiver.
        Type[] parameters = Type.getArgumentTypes(target.getDesc());
        Type[] arguments = instantiated.getArgumentTypes();
        for (int i = 0, parameter = parameters.length - arguments.length; i < arguments.length; i++, parameter++) {
            code.loadArg(i);
            adapt(code, erased.getArgumentTypes()[i], arguments[i]);
            adapt(code, arguments[i], parameter < 0 ? owner : parameters[parameter]);
        }
        String callee = renameIfBody(target.getName());
        code.visitMethodInsn(opcode(target), target.getOwner(), callee, target.getDesc(), target.isInterface());
        adapt(code, result, erased.getReturnType());
        code.returnValue();
    }

    private static int opcode(Handle target) {
        return switch (target.getTag()) {
            case H_INVOKESTATIC -> INVOKESTATIC;
            case H_INVOKEVIRTUAL -> INVOKEVIRTUAL;
            case H_INVOKEINTERFACE -> INVOKEINTERFACE;
            case H_NEWINVOKESPECIAL -> INVOKESPECIAL;
            default ->
                throw new IllegalArgumentException("A nestmate cannot call " + target + ". Write it as a class.");
        };
    }

    /** Casts, boxes, unboxes or widens the value on top of the stack. A void method's return discards it. */
    private static void adapt(GeneratorAdapter code, Type from, Type to) {
        if (from.equals(to) || to.equals(Type.VOID_TYPE)) {
            return;
        }
        if (isPrimitive(from) && isPrimitive(to)) {
            code.cast(from, to);
        } else if (isPrimitive(from)) {
            code.valueOf(from);
        } else if (!isPrimitive(to)) {
            code.checkCast(to);
        } else if (from.equals(Type.getType(Character.class))) { // The one wrapper that widens but is no Number.
            code.unbox(Type.CHAR_TYPE);
            code.cast(Type.CHAR_TYPE, to);
        } else {
            code.unbox(to);
        }
    }

    private static boolean isPrimitive(Type type) {
        return type.getSort() < Type.ARRAY;
    }
}
