package dev.baton.spring.advice;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;

class TemplateTest {
  @Test
  void missingParameterNamesAreNamed() throws Exception {
    GuardedMethod compiledWithoutNames =
        new GuardedMethod(String.class.getMethod("concat", String.class), String.class);
    Parameters parameters = new Parameters(compiledWithoutNames, MergedAnnotation.missing());
    assertThatThrownBy(
            () -> new Template("sku:{sku}", parameters, new DefaultListableBeanFactory(), true))
        .hasMessageContaining("-parameters");
  }
}
