package dev.baton.spring.advice;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Follows the types through an expression, to find at start-up what would fail at every call. */
record ExpressionCheck(Parameters parameters, BeanFactory beans, EvaluationContext context) {
  /** Returns its type, or NONE if only a call can tell. Throws with the mistake. */
  ResolvableType typeOf(SpelNode node) {
    return typeOf(node, null, null);
  }

  /**
   * {@code on} is what the node applies to, and {@code scope} its arguments. Null is the
   * parameters.
   */
  private ResolvableType typeOf(
      SpelNode node, @Nullable ResolvableType on, @Nullable ResolvableType scope) {
    if (node instanceof CompoundExpression) {
      ResolvableType type = typeOf(node.getChild(0), on, scope);
      for (int i = 1; i < node.getChildCount(); i++) {
        type = typeOf(node.getChild(i), type, scope);
      }
      return type;
    } else if (node instanceof PropertyOrFieldReference property) {
      return on == null ? parameter(property.getName()) : property(on, property.getName());
    } else if (node instanceof Projection || node instanceof Selection) {
      ResolvableType element =
          on == null
              ? ResolvableType.NONE
              : on.isArray() ? on.getComponentType() : on.asCollection().getGeneric();
      typeOf(node.getChild(0), element, element);
      return node instanceof Projection ? ResolvableType.forClass(List.class) : ResolvableType.NONE;
    } else if (node instanceof VariableReference
        && on == null
        && node.toStringAST().equals("#this")) {
      throw new IllegalArgumentException("name a parameter in place of #this");
    } else if (node instanceof VariableReference && !node.toStringAST().equals("#this")) {
      throw new IllegalArgumentException("leave out the # in " + node.toStringAST());
    } else if (node instanceof BeanReference bean
        && !beans.containsBean(bean.toStringAST().replaceAll("^@'?|'$", ""))) {
      throw new IllegalArgumentException("there is no bean " + bean.toStringAST());
    } else if (node instanceof TypeReference) {
      new SpelExpressionParser().parseExpression(node.toStringAST()).getValue(context);
      return ResolvableType.NONE;
    } else if (node instanceof MethodReference method && !hasMethod(on, method.getName())) {
      throw new IllegalArgumentException(
          (on == null ? "the template" : nameOf(on)) + " has no method " + method.getName());
    }
    boolean isKey =
        node instanceof Indexer && (on == null || isOpen(on)); // A map takes a bare word.
    for (int i = 0; i < node.getChildCount() && !isKey; i++) {
      typeOf(node.getChild(i), scope, scope);
    }
    return ResolvableType.NONE;
  }

  private ResolvableType parameter(String name) {
    if (!parameters.hasNames()) {
      throw new IllegalArgumentException(
          "its parameter names are missing; compile with -parameters");
    } else if (parameters.indexOf(name) < 0) {
      throw new IllegalArgumentException(
          "it has the unknown variable " + name + "; its parameters are " + parameters.names());
    }
    return parameters.typeOf(name);
  }

  private static ResolvableType property(ResolvableType owner, String name) {
    Class<?> type = owner.toClass();
    String capital = StringUtils.capitalize(name);
    for (String accessor : List.of("get" + capital, "is" + capital, name)) {
      Method getter = ClassUtils.getMethodIfAvailable(type, accessor, new Class<?>[0]);
      if (getter != null) {
        return ResolvableType.forType(
            getter.getGenericReturnType(), owner.as(getter.getDeclaringClass()));
      }
    }
    Field field = ReflectionUtils.findField(type, name);
    if (field != null && Modifier.isPublic(field.getModifiers())) {
      return ResolvableType.forField(field, owner);
    } else if (isOpen(owner) || (type.isArray() && name.equals("length"))) {
      return ResolvableType.NONE;
    }
    throw new IllegalArgumentException(
        nameOf(owner)
            + " has no property "
            + name
            + (Collection.class.isAssignableFrom(type)
                ? "; for each element's, write .![" + name + "]"
                : ""));
  }

  private static boolean hasMethod(@Nullable ResolvableType on, String name) {
    return on != null
        && (isOpen(on)
            || Stream.concat(
                    Stream.of(on.toClass().getMethods()), Stream.of(Object.class.getMethods()))
                .anyMatch(method -> method.getName().equals(name)));
  }

  /** Whether an argument of this type may have more properties than the type. */
  private static boolean isOpen(ResolvableType declared) {
    Class<?> type = declared.toClass();
    return type == Object.class
        || Map.class.isAssignableFrom(type)
        || (Modifier.isAbstract(type.getModifiers())
            && !type.isPrimitive()
            && !type.isArray()
            && !Collection.class.isAssignableFrom(type));
  }

  private static String nameOf(ResolvableType type) {
    return type.toClass().getSimpleName();
  }
}
