package dev.baton.engine.table;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.BooleanSupplier;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Loads Baton anew, with a chance of an OutOfMemoryError wherever the classes under the monitor
 * allocate, or call a collection or a buffer that may.
 */
public final class AllocationFaults extends ClassLoader {
  private static final String MAY_ALLOCATE =
      "java/(nio/.*|lang/(String|Long|Integer|Iterable)|util/(?!Objects|function|concurrent/(atomic|TimeUnit)).*)";

  private static final String INSTRUMENTED = ".*engine\\.(state|store|table|command)\\..*";

  /** Each loader has its own copy of this class, and so of this field. */
  static BooleanSupplier strikes = () -> false;

  AllocationFaults() {
    super(AllocationFaults.class.getClassLoader());
  }

  public static void allocate() {
    if (strikes.getAsBoolean()) {
      throw new OutOfMemoryError("simulated");
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("dev.baton.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    String file = name.replace('.', '/') + ".class";
    try (InputStream in = getResourceAsStream(file)) {
      byte[] code = in.readAllBytes();
      boolean isTest = getResource(file).getPath().contains("test-classes");
      code = !isTest && name.matches(INSTRUMENTED) ? instrument(code) : code;
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private static byte[] instrument(byte[] code) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(code)
        .accept(
            new ClassVisitor(Opcodes.ASM9, writer) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String type, String signature, String[] exceptions) {
                MethodVisitor method = super.visitMethod(access, name, type, signature, exceptions);
                return name.equals("<clinit>") ? method : new Instrumenter(method);
              }
            },
            0);
    return writer.toByteArray();
  }

  private static final class Instrumenter extends MethodVisitor {
    Instrumenter(MethodVisitor method) {
      super(Opcodes.ASM9, method);
    }

    private void mayFail() {
      String owner = AllocationFaults.class.getName().replace('.', '/');
      super.visitMethodInsn(Opcodes.INVOKESTATIC, owner, "allocate", "()V", false);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      super.visitTypeInsn(opcode, type);
      if (opcode == Opcodes.NEW || opcode == Opcodes.ANEWARRAY) {
        mayFail();
      }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
      super.visitIntInsn(opcode, operand);
      if (opcode == Opcodes.NEWARRAY) {
        mayFail();
      }
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String type, Handle method, Object... rest) {
      mayFail();
      super.visitInvokeDynamicInsn(name, type, method, rest);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean face) {
      if (owner.matches(MAY_ALLOCATE)) {
        mayFail();
      }
      super.visitMethodInsn(opcode, owner, name, type, face);
    }
  }
}
