package dev.baton.spring.advice;

import dev.baton.internal.Messages;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.common.CompositeStringExpression;
import org.springframework.expression.common.TemplateParserContext;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.DataBindingPropertyAccessor;
import org.springframework.expression.spel.support.SimpleEvaluationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A name with {@code {expressions}} over a method's arguments. Only the template is ever parsed.
 */
final class Template {
  /** Whether a class has text of its own, and not its address, which differs between processes. */
  private static final ClassValue<Boolean> HAS_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class;
        }
      };

  private record Arguments(List<String> names, List<@Nullable Object> values) {}

  private static final EvaluationContext CONTEXT =
      SimpleEvaluationContext.forPropertyAccessors(
              new ArgumentAccessor(), DataBindingPropertyAccessor.forReadOnlyAccess())
          .withInstanceMethods()
          .build();

  private final String text;
  private final Method method;
  private final List<Function<@Nullable Object[], @Nullable Object>> parts = new ArrayList<>();

  /** Throws {@link IllegalArgumentException} with the mistake and its fix. */
  Template(String text, Method method) {
    this.text = text;
    this.method = method;
    if (text.isBlank() || text.contains("#{") || (text.startsWith("#") || text.contains("+ #"))) {
      throw new IllegalArgumentException(
          "write a name such as \"sku:{sku}\", not " + Messages.quoted(text));
    }
    try {
      Expression whole =
          new SpelExpressionParser().parseExpression(text, new TemplateParserContext("{", "}"));
      for (Expression part :
          whole instanceof CompositeStringExpression many
              ? many.getExpressions()
              : new Expression[] {whole}) {
        String source = part.getExpressionString();
        parts.add(part instanceof SpelExpression spel ? compile(spel) : arguments -> source);
      }
    } catch (ExpressionException e) {
      throw new IllegalArgumentException(
          Messages.quoted(text) + " is not a valid template: " + e.getSimpleMessage(), e);
    }
  }

  private Function<@Nullable Object[], @Nullable Object> compile(SpelExpression expression) {
    String[] found = new DefaultParameterNameDiscoverer().getParameterNames(method);
    if (found == null) {
      throw new IllegalArgumentException(
          "its parameter names are missing; compile with -parameters");
    }
    List<String> names = List.of(found);
    check(expression.getAST(), names);
    int plain = names.indexOf(expression.getExpressionString());
    return plain >= 0
        ? values -> values[plain]
        : values -> expression.getValue(CONTEXT, new Arguments(names, Arrays.asList(values)));
  }

  private void check(SpelNode node, List<String> names) {
    if (node instanceof VariableReference) {
      throw new IllegalArgumentException("leave out the # in " + node.toStringAST());
    } else if (node instanceof PropertyOrFieldReference root && !names.contains(root.getName())) {
      throw new IllegalArgumentException(
          Messages.quoted(text)
              + " has the unknown variable "
              + root.getName()
              + "; its parameters are "
              + names);
    } else if (node instanceof CompoundExpression path) {
      check(path.getChild(0), names);
      int parameter = names.indexOf(path.getChild(0).toStringAST());
      if (parameter >= 0 && path.getChild(1) instanceof PropertyOrFieldReference property) {
        checkProperty(method.getParameterTypes()[parameter], property.getName());
      }
    } else if (!(node instanceof MethodReference)) {
      for (int i = 0; i < node.getChildCount(); i++) {
        check(node.getChild(i), names);
      }
    }
  }

  private void checkProperty(Class<?> type, String name) {
    boolean open =
        type == Object.class
            || Modifier.isAbstract(type.getModifiers())
            || Map.class.isAssignableFrom(type);
    if (!open
        && BeanUtils.getPropertyDescriptor(type, name) == null
        && !ClassUtils.hasMethod(type, name)
        && ReflectionUtils.findField(type, name) == null) {
      throw new IllegalArgumentException(
          Messages.quoted(text) + ": " + type.getSimpleName() + " has no property " + name);
    }
  }

  String fill(@Nullable Object[] arguments) {
    StringBuilder name = new StringBuilder();
    for (Function<@Nullable Object[], @Nullable Object> part : parts) {
      Object value;
      try {
        value = part.apply(arguments);
      } catch (ExpressionException e) {
        throw new IllegalArgumentException(where() + e.getSimpleMessage(), e);
      }
      if (value == null) {
        throw new IllegalArgumentException(where() + "a value in it is null");
      } else if (value instanceof Collection<?> || value instanceof Map<?, ?>) {
        throw new IllegalArgumentException(
            where() + "a collection would make one name; use Baton.lockAll for several");
      } else if (!HAS_TEXT.get(value.getClass())) {
        throw new IllegalArgumentException(
            where() + value.getClass().getSimpleName() + " has no toString(); name its id instead");
      }
      name.append(value);
    }
    return name.toString();
  }

  private String where() {
    return "cannot fill "
        + Messages.quoted(text)
        + " of "
        + ClassUtils.getQualifiedMethodName(method)
        + ": ";
  }

  private static final class ArgumentAccessor implements PropertyAccessor {
    @Override
    public Class<?>[] getSpecificTargetClasses() {
      return new Class<?>[] {Arguments.class};
    }

    @Override
    public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
      return target instanceof Arguments arguments && arguments.names.contains(name);
    }

    @Override
    public TypedValue read(EvaluationContext context, @Nullable Object target, String name) {
      return new TypedValue(
          target instanceof Arguments arguments
              ? arguments.values.get(arguments.names.indexOf(name))
              : null);
    }

    @Override
    public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
      return false;
    }

    @Override
    public void write(
        EvaluationContext context, @Nullable Object target, String name, @Nullable Object value) {
      throw new UnsupportedOperationException("a template only reads");
    }
  }
}
