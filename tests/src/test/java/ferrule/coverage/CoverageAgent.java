package ferrule.coverage;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Makes each function of the API classes report to {@link Recording} as it returns, so that the product needs no hook.
 * Start it with {@code -javaagent:<the tests' jar>=<recording>}.
 */
public final class CoverageAgent implements ClassFileTransformer {
    private CoverageAgent() {
    }

    public static void premain(String recording, Instrumentation instrumentation) {
        Recording.start(Paths.get(recording));
        instrumentation.addTransformer(new CoverageAgent());
        // This is all that a child JVM reports. Under JUnit the listener has left nothing pending.
        Runtime.getRuntime().addShutdownHook(new Thread(Recording::keepPending));
    }

    @Override
    public byte[] transform(ClassLoader loader, String path, Class<?> redefined, ProtectionDomain domain, byte[] code) {
        // A copy of the API in a class loader of its own may not see Recording.
        if (loader != getClass().getClassLoader() || path == null) {
            return null;
        }
        String className = path.replace('/', '.');
        if (!Recording.API_CLASSES.contains(className)) {
            return null;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(code).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name, type, generic, thrown);
                if ((access & Opcodes.ACC_PUBLIC) == 0 || !Recording.isFunction(name)) {
                    return method;
                }
                // The int of the legacy cublasIsamax and its like is an index, not a status.
                boolean isIndex = className.endsWith(".JCublas") && name.matches("cublasI.am(ax|in)");
                return new ReturnReporter(method, Recording.label(className, name), !isIndex);
            }
        }, 0);
        return writer.toByteArray();
    }

    private static final class ReturnReporter extends MethodVisitor {
        private final String function;
        private final boolean intIsStatus;

        ReturnReporter(MethodVisitor next, String function, boolean intIsStatus) {
            super(Opcodes.ASM9, next);
            this.function = function;
            this.intIsStatus = intIsStatus;
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
                super.visitInsn(opcode == Opcodes.IRETURN && intIsStatus ? Opcodes.DUP : Opcodes.ICONST_0);
                super.visitLdcInsn(function);
                super.visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(Recording.class), "returned",
                        "(ILjava/lang/String;)V", false);
            }
            super.visitInsn(opcode);
        }
    }
}
