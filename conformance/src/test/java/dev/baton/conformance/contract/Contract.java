package dev.baton.conformance.contract;

import dev.baton.conformance.Adapter;
import dev.baton.conformance.Deployment;
import dev.baton.conformance.Scenario;
import dev.baton.conformance.Topology;
import java.util.stream.Stream;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A promise that holds on every adapter and every topology. */
@ParameterizedClass(name = "{0} on {1}")
@MethodSource("setups")
abstract class Contract extends Scenario {
  @Parameter(0)
  private Adapter adapter;

  @Parameter(1)
  private Topology topology;

  static Stream<Arguments> setups() {
    return Stream.of(Topology.values())
        .flatMap(topology -> Stream.of(Adapter.values()).map(each -> Arguments.of(each, topology)));
  }

  @Override
  protected final Adapter adapter() {
    return adapter;
  }

  @Override
  protected final Deployment deploy() {
    return topology.deploy();
  }
}
