package dev.baton.spring.advice;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Finds calls that a class makes to its own annotated method. No proxy sees those, and nothing at
 * run time could, so this reads the class's code: its methods, lambdas and inner classes.
 *
 * <p>A call counts as through {@code this} unless another reference of the bean's type has been
 * loaded, from a field, a parameter, a cast or a call, and no call has used it yet.
 */
final class SelfCalls extends ClassVisitor {
  private final Method target;
  private final Set<String> ownTypes = new HashSet<>();
  private final List<String> callers = new ArrayList<>();

  private SelfCalls(Method target, Class<?> type) {
    super(SpringAsmInfo.ASM_VERSION);
    this.target = target;
    for (Class<?> each = type; each != null && each != Object.class; each = each.getSuperclass()) {
      ownTypes.add(Type.getInternalName(each));
    }
    ClassUtils.getAllInterfacesForClassAsSet(type)
        .forEach(each -> ownTypes.add(Type.getInternalName(each)));
  }

  static List<String> callersOf(Method target, Class<?> type) {
    SelfCalls calls = new SelfCalls(target, type);
    for (Class<?> each = type; each != null && each != Object.class; each = each.getSuperclass()) {
      String prefix = each.getName() + "$";
      calls.read(each);
      Stream.of(each.getNestMembers())
          .filter(inner -> inner.getName().startsWith(prefix))
          .forEach(calls::read);
    }
    return calls.callers;
  }

  private void read(Class<?> type) {
    try (InputStream code = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
      if (code != null) {
        new ClassReader(code).accept(this, ClassReader.SKIP_DEBUG);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    return (access & Opcodes.ACC_BRIDGE) != 0 ? null : new Body(access, name, descriptor);
  }

  private boolean isOwn(Type type) {
    return type.getSort() == Type.OBJECT && ownTypes.contains(type.getInternalName());
  }

  private final class Body extends MethodVisitor {
    private final String name;
    private final Set<Integer> slotsOfOthers = new HashSet<>();
    private int others;

    Body(int access, String name, String descriptor) {
      super(SpringAsmInfo.ASM_VERSION);
      this.name = name.replaceAll("lambda\\$(.*)\\$\\d+", "a lambda in $1") + "()";
      int slot = (access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
      for (Type parameter : Type.getArgumentTypes(descriptor)) {
        if (isOwn(parameter)) {
          slotsOfOthers.add(slot);
        }
        slot += parameter.getSize();
      }
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
      if (opcode == Opcodes.ALOAD && slotsOfOthers.contains(slot)) {
        others++;
      } else if (opcode == Opcodes.ASTORE && others > 0) {
        others--;
        slotsOfOthers.add(slot);
      }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
      boolean loads = opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC;
      if (isOwn(Type.getType(descriptor)) && !field.startsWith("this$")) {
        others = Math.max(0, others + (loads ? 1 : -1));
      }
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      others += opcode == Opcodes.CHECKCAST && ownTypes.contains(type) ? 1 : 0;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String method, String descriptor, boolean onInterface) {
      if (opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE) {
        call(owner, method, descriptor);
      }
      others += isOwn(Type.getReturnType(descriptor)) ? 1 : 0;
    }

    @Override
    public void visitInvokeDynamicInsn(
        String method, String descriptor, Handle bootstrap, Object... constants) {
      boolean boundToReceiver = Type.getArgumentCount(descriptor) > 0;
      for (Object constant : constants) {
        if (boundToReceiver && constant instanceof Handle reference) {
          call(reference.getOwner(), reference.getName(), reference.getDesc());
        }
      }
    }

    private void call(String owner, String method, String descriptor) {
      if (ownTypes.contains(owner)
          && method.equals(target.getName())
          && descriptor.equals(Type.getMethodDescriptor(target))) {
        if (others == 0) {
          callers.add(name);
        }
        others = Math.max(0, others - 1);
      }
    }
  }
}
