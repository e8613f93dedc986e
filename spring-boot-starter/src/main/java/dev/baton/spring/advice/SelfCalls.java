package dev.baton.spring.advice;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds calls that a class makes to its own annotated method. No proxy sees those, and nothing at
 * run time could, so this reads the class's code: its methods, lambdas and inner classes.
 *
 * <p>It follows only references of the bean's type through each method, in a straight line, to tell
 * {@code this} from an injected proxy.
 */
final class SelfCalls extends ClassVisitor {
  private final Method target;
  private final Set<String> ownTypes = new HashSet<>();
  private final Set<String> descriptors = new HashSet<>();
  private final Set<String> lambdasOnThis = new HashSet<>();

  /** Kotlin's classes for references such as {@code ::buy}. */
  private final Set<String> referencesToThis = new HashSet<>();

  /** The classes that the code so far makes, among which are those of Kotlin's lambdas. */
  private final Deque<String> made = new ArrayDeque<>();

  private String outer = "";
  private String reading = "";
  private boolean readingOwnType;
  private boolean readingContinuation;
  private final List<String> callers = new ArrayList<>();

  private SelfCalls(Method target, Class<?> type) {
    super(SpringAsmInfo.ASM_VERSION);
    this.target = target;
    descriptors.add(Type.getMethodDescriptor(target));
    // A generic superclass calls an override by the descriptor of its bridge.
    ReflectionUtils.doWithMethods(
        type,
        bridge -> descriptors.add(Type.getMethodDescriptor(bridge)),
        method ->
            method.isBridge() && BridgeMethodResolver.findBridgedMethod(method).equals(target));
    for (Class<?> each = type; each != null && each != Object.class; each = each.getSuperclass()) {
      ownTypes.add(Type.getInternalName(each));
    }
    ClassUtils.getAllInterfacesForClassAsSet(type)
        .forEach(each -> ownTypes.add(Type.getInternalName(each)));
  }

  static List<String> callersOf(Method target, Class<?> type) {
    SelfCalls calls = new SelfCalls(target, type);
    for (Class<?> each = type; each != null && each != Object.class; each = each.getSuperclass()) {
      calls.readWithInnerClasses(each);
    }
    ClassUtils.getAllInterfacesForClassAsSet(type).forEach(calls::readWithInnerClasses);
    return calls.callers;
  }

  private void readWithInnerClasses(Class<?> type) {
    String name = Type.getInternalName(type);
    Set<String> seen = new HashSet<>();
    outer = name;
    made.add(name);
    Stream.of(type.getNestMembers()).map(Type::getInternalName).forEach(made::add);
    for (String each; (each = made.poll()) != null; ) {
      if ((each.equals(name) || each.startsWith(name + "$"))
          && type.getClassLoader() != null
          && seen.add(each)) {
        read(each, type.getClassLoader());
      }
    }
  }

  private void read(String type, ClassLoader loader) {
    try (InputStream code = loader.getResourceAsStream(type + ".class")) {
      if (code != null) {
        ClassReader reader = new ClassReader(code);
        reading = type;
        readingOwnType = ownTypes.contains(type);
        readingContinuation =
            "kotlin/coroutines/jvm/internal/ContinuationImpl".equals(reader.getSuperName());
        reader.accept(this, ClassReader.SKIP_DEBUG);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    // A continuation calls its function only to resume it.
    return (access & Opcodes.ACC_BRIDGE) != 0 || readingContinuation
        ? null
        : new Body(access, name, descriptor);
  }

  private boolean isDefaultsOfTarget(String method, String descriptor) {
    String parameters = Type.getMethodDescriptor(target).replaceAll("^\\(|\\).*", "");
    return method.equals(target.getName() + "$default")
        && descriptor.matches(
            "\\(L[^;]*;" + Pattern.quote(parameters) + "I+Ljava/lang/Object;\\).*");
  }

  private boolean isOwn(Type type) {
    return type.getSort() == Type.OBJECT && ownTypes.contains(type.getInternalName());
  }

  private final class Body extends MethodVisitor {
    private final String name;
    private final boolean firstIsThis;

    /** For each reference of the bean's type on the stack, or in a slot: whether it is this. */
    private final Deque<Boolean> stack = new ArrayDeque<>();

    private final Map<Integer, Boolean> slots = new HashMap<>();

    /** Whether the instruction before has pushed one. */
    private boolean fresh;

    Body(int access, String name, String descriptor) {
      super(SpringAsmInfo.ASM_VERSION);
      boolean isKotlinLambda = !readingOwnType && name.matches("invoke(Suspend)?|emit");
      this.name =
          (isKotlinLambda
                      ? "a lambda in "
                          + reading.substring(outer.length() + 1).replaceFirst("\\$.*", "")
                      : name)
                  .replace("$suspendImpl", "")
                  .replaceAll("lambda\\$(.*)\\$\\d+|(.*)\\$lambda\\$.*", "a lambda in $1$2")
              + "()";
      int slot = (access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
      if (slot == 1 && readingOwnType) {
        slots.put(0, true);
      }
      // Kotlin moves a suspend function's body, and a lambda's, to a static method.
      firstIsThis =
          slot == 0
              && readingOwnType
              && (name.endsWith("$suspendImpl") || lambdasOnThis.contains(name));
      for (Type parameter : Type.getArgumentTypes(descriptor)) {
        if (isOwn(parameter)) {
          slots.put(slot, (name.equals("<init>") && !readingOwnType) || (firstIsThis && slot == 0));
        }
        slot += parameter.getSize();
      }
    }

    private void pushIf(boolean own, boolean isThis) {
      fresh = own;
      if (own) {
        stack.push(isThis);
      }
    }

    private boolean pop() {
      return !stack.isEmpty() && stack.pop();
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.POP && fresh) {
        pop();
      }
      fresh = false;
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
      if (opcode == Opcodes.ASTORE && firstIsThis && slot == 0) {
        pop(); // A coroutine restores it as it resumes.
      } else if (opcode == Opcodes.ASTORE) {
        slots.remove(slot);
        if (fresh) {
          slots.put(slot, pop());
        }
      }
      pushIf(opcode == Opcodes.ALOAD && slots.containsKey(slot), slots.getOrDefault(slot, false));
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
      boolean own = isOwn(Type.getType(descriptor));
      boolean loads = opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC;
      if (own && !loads) {
        pop();
      }
      if (ownTypes.contains(owner) && (opcode == Opcodes.GETFIELD || opcode == Opcodes.PUTFIELD)) {
        pop();
      }
      boolean isReceiver = field.equals("receiver") && referencesToThis.contains(reading);
      pushIf((own || isReceiver) && loads, isReceiver || field.startsWith("this$"));
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      if (opcode == Opcodes.NEW) {
        made.add(type);
      }
      if (!fresh || opcode != Opcodes.CHECKCAST) {
        pushIf(opcode == Opcodes.CHECKCAST && ownTypes.contains(type), false);
      }
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String method, String descriptor, boolean onInterface) {
      if (fresh && method.equals("<init>") && descriptor.equals("(Ljava/lang/Object;)V") && pop()) {
        referencesToThis.add(owner);
      }
      boolean firstArgumentIsThis = false;
      for (Type argument : Type.getArgumentTypes(descriptor)) {
        firstArgumentIsThis = isOwn(argument) ? pop() : firstArgumentIsThis;
      }
      // Kotlin fills in default arguments in a static method, which then calls the real one.
      if (firstArgumentIsThis
          && isDefaultsOfTarget(method, descriptor)
          && !name.equals(target.getName() + "()")) {
        callers.add(name);
      }
      if (opcode != Opcodes.INVOKESTATIC && ownTypes.contains(owner)) {
        boolean overrideCallsSuper = opcode == Opcodes.INVOKESPECIAL && name.equals(method + "()");
        note(pop() && !overrideCallsSuper, method, descriptor);
      }
      pushIf(isOwn(Type.getReturnType(descriptor)), false);
    }

    @Override
    public void visitInvokeDynamicInsn(
        String method, String descriptor, Handle bootstrap, Object... constants) {
      boolean boundToThis = false;
      for (Type captured : Type.getArgumentTypes(descriptor)) {
        boundToThis |= isOwn(captured) && pop();
      }
      for (Object constant : constants) {
        if (constant instanceof Handle reference) {
          note(boundToThis, reference.getName(), reference.getDesc());
          if (boundToThis) {
            lambdasOnThis.add(reference.getName());
          }
        }
      }
      fresh = false;
    }

    private void note(boolean throughThis, String method, String descriptor) {
      if (throughThis && method.equals(target.getName()) && descriptors.contains(descriptor)) {
        callers.add(name);
      }
    }
  }
}
