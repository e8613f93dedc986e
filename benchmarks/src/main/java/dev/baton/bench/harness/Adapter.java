package dev.baton.bench.harness;

import dev.baton.Baton;
import dev.baton.jedis.JedisConnector;
import dev.baton.lettuce.LettuceConnector;
import java.util.List;
import java.util.stream.Stream;

/** Baton on each Redis client, with its defaults and every safety feature on. */
public enum Adapter {
  JEDIS("baton-jedis"),
  LETTUCE("baton-lettuce");

  public final String label;

  Adapter(String label) {
    this.label = label;
  }

  public static List<String> labels() {
    return Stream.of(values()).map(adapter -> adapter.label).toList();
  }

  public Baton connect(String uri) {
    return Baton.builder()
        .connector(this == JEDIS ? JedisConnector.of(uri) : LettuceConnector.of(uri))
        .build();
  }
}
