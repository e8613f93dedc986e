package dev.baton.spring.advice;

import dev.baton.Baton;
import dev.baton.limit.LimitOptions;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * What the annotations take from the application.
 *
 * @param baton is not asked before the first call, so that checking a bean starts nothing
 * @param placeholders resolves <code>${...}</code>
 * @param values also evaluates <code>#{...}</code>, as Spring does in a schedule
 */
public record AdviceContext(
    Supplier<Baton> baton,
    UnaryOperator<String> placeholders,
    UnaryOperator<String> values,
    Duration defaultWait,
    LimitOptions limits,
    Unfinished unfinished) {
  String resolve(String text) {
    return placeholders.apply(text);
  }
}
