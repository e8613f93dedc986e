package dev.baton.spring.advice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.internal.Messages;
import dev.baton.spring.InvalidNameException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.common.CompositeStringExpression;
import org.springframework.expression.common.TemplateParserContext;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.StringLiteral;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.CollectionUtils;

/**
 * A name with {@code {expressions}} over a method's arguments. Only the template is ever parsed.
 */
final class Template {
  private static final int MAX_NAME_BYTES = 1024;
  private static final Pattern VARIABLE = Pattern.compile("#(\\p{javaJavaIdentifierStart}\\w*)");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("%(\\d\\$)?[sd]\\b|\\?\\d*(:|$)|\\bargs\\[|\\$\\d");
  private static final Pattern LAST_WORD = Pattern.compile("(?:.*:)?\\W*(\\w+)(?:\\.[\\w.]*)?\\W*");

  /** Whether a class has text of its own, and not its address, which differs between processes. */
  private static final ClassValue<Boolean> HAS_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class;
        }
      };

  private record Arguments(Parameters parameters, List<@Nullable Object> values) {}

  private final String text;
  private final Parameters parameters;
  private final boolean takesCollections;
  private final StandardEvaluationContext context = new StandardEvaluationContext();
  private final List<Function<@Nullable Object[], @Nullable Object>> parts = new ArrayList<>();
  private boolean constant = true;

  /** Throws {@link IllegalArgumentException} with the mistake and its fix. */
  Template(String text, Parameters parameters, BeanFactory beans, boolean takesCollections) {
    this.text = text;
    this.parameters = parameters;
    this.takesCollections = takesCollections;
    context.addPropertyAccessor(new ArgumentAccessor());
    context.setBeanResolver(new BeanFactoryResolver(beans));
    if (text.isBlank() || text.contains("#{") || text.matches("(?s)\\s*[#'].*|.*\\+\\s*#.*")) {
      throw notATemplate();
    }
    try {
      Expression whole =
          new SpelExpressionParser().parseExpression(text, new TemplateParserContext("{", "}"));
      for (Expression part :
          whole instanceof CompositeStringExpression many
              ? many.getExpressions()
              : new Expression[] {whole}) {
        parts.add(
            part instanceof SpelExpression spel
                ? compile(spel, beans)
                : literal(part.getExpressionString(), part == whole));
      }
    } catch (ExpressionException e) {
      throw new IllegalArgumentException(
          Messages.quoted(text) + " is not a valid template: " + e.getSimpleMessage(), e);
    }
  }

  private IllegalArgumentException notATemplate() {
    return new IllegalArgumentException(
        ("write a name such as \"sku:{sku}\", not "
                + Messages.quoted(text)
                + ", which would be one")
            + " name for all callers. If it is meant to be, quote it, as in \"{'stock'}\"");
  }

  /** Refuses text that looks meant to vary: another library's syntax, or forgotten braces. */
  private Function<@Nullable Object[], @Nullable Object> literal(String source, boolean isWhole) {
    Matcher word = LAST_WORD.matcher(source);
    if (VARIABLE
            .matcher(source)
            .results()
            .anyMatch(
                found ->
                    isWhole
                        ? !parameters.names().isEmpty() || !parameters.hasNames()
                        : parameters.indexOf(found.group(1)) >= 0)
        || (isWhole && !parameters.names().isEmpty() && PLACEHOLDER.matcher(source).find())
        || (isWhole
            && word.matches()
            && parameters.indexOf(word.group(1).replaceFirst("(?<=.)(Id|ID|_id)$", "")) >= 0)
        || (isWhole && word.matches() && parameters.indexOf(word.group(1)) >= 0)) {
      throw notATemplate();
    }
    return arguments -> source;
  }

  private Function<@Nullable Object[], @Nullable Object> compile(
      SpelExpression expression, BeanFactory beans) {
    Class<?> type;
    try {
      type = new ExpressionCheck(parameters, beans, context).typeOf(expression.getAST()).toClass();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(Messages.quoted(text) + ": " + e.getMessage(), e);
    }
    if (Map.class.isAssignableFrom(type)
        || (!takesCollections && (type.isArray() || Collection.class.isAssignableFrom(type)))) {
      throw new IllegalArgumentException(Messages.quoted(text) + ": " + noCollection(type));
    }
    if (expression.getAST() instanceof Literal && !(expression.getAST() instanceof StringLiteral)) {
      throw notATemplate(); // As in "order:{0}".
    }
    constant &= expression.getAST() instanceof Literal;
    int plain = parameters.indexOf(expression.getExpressionString());
    return plain >= 0
        ? values -> values[plain]
        : values -> expression.getValue(context, new Arguments(parameters, Arrays.asList(values)));
  }

  private static String noCollection(Class<?> type) {
    return Map.class.isAssignableFrom(type)
        ? "a map is no name; use one of its entries, or its keySet()"
        : "only one collection can stand in a name, and only for a lock with the mode EXCLUSIVE";
  }

  boolean isConstant() {
    return constant;
  }

  /** One name or, with a collection, one for each element. */
  List<String> fill(@Nullable Object[] arguments) {
    StringBuilder before = new StringBuilder();
    StringBuilder after = new StringBuilder();
    Collection<?> elements = null;
    for (Function<@Nullable Object[], @Nullable Object> part : parts) {
      Object value = evaluate(part, arguments);
      value =
          value != null && value.getClass().isArray() ? CollectionUtils.arrayToList(value) : value;
      if (value instanceof Collection<?> each && takesCollections && elements == null) {
        elements = each;
      } else {
        (elements == null ? before : after).append(textOf(value));
      }
    }
    return elements == null
        ? List.of(checked(before.toString()))
        : elements.stream().map(element -> checked(before + textOf(element) + after)).toList();
  }

  private @Nullable Object evaluate(
      Function<@Nullable Object[], @Nullable Object> part, @Nullable Object[] arguments) {
    try {
      return part.apply(arguments);
    } catch (SpelEvaluationException e) {
      boolean isMissing =
          e.getMessageCode().name().matches(".*(NULL|OUT_OF_BOUNDS).*")
              || e.getSimpleMessage().endsWith("'null'");
      throw isMissing
          ? new InvalidNameException(where() + e.getSimpleMessage(), e)
          : new IllegalArgumentException(where() + e.getSimpleMessage(), e);
    }
  }

  private String textOf(@Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      return textOf(optional.orElse(null));
    } else if (value == null) {
      throw new InvalidNameException(where() + "a value in it is null", null);
    } else if (value instanceof Collection<?> || value instanceof Map<?, ?>) {
      throw new InvalidNameException(where() + noCollection(value.getClass()), null);
    } else if (!HAS_TEXT.get(value.getClass())) {
      throw new IllegalArgumentException(
          where() + value.getClass().getSimpleName() + " has no toString(); name its id instead");
    }
    return value.toString();
  }

  private String checked(String name) {
    if (name.isEmpty()
        || (name.length() > MAX_NAME_BYTES / 3 && name.getBytes(UTF_8).length > MAX_NAME_BYTES)) {
      throw new InvalidNameException(where() + "a name has 1 to 1,024 bytes", null);
    }
    return name;
  }

  private String where() {
    return "cannot fill " + Messages.quoted(text) + " of " + parameters.methodName() + ": ";
  }

  /** Reads the arguments, and a map's entries, as properties. */
  private static final class ArgumentAccessor implements PropertyAccessor {
    @Override
    public Class<?>[] getSpecificTargetClasses() {
      return new Class<?>[] {Arguments.class, Map.class};
    }

    @Override
    public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
      return target instanceof Arguments arguments
          ? arguments.parameters.indexOf(name) >= 0
          : target instanceof Map;
    }

    @Override
    public TypedValue read(EvaluationContext context, @Nullable Object target, String name) {
      return new TypedValue(
          target instanceof Arguments arguments
              ? arguments.values.get(arguments.parameters.indexOf(name))
              : ((Map<?, ?>) requireNonNull(target)).get(name));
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
