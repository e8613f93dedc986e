package dev.baton.bench.spring;

import dev.baton.spring.RateLimited;
import dev.baton.spring.WithLock;

/** The bean that the workloads call through its proxy. */
public class Annotated {
  static final String RATE = "10000/10d";

  @WithLock("order:{order}")
  public void locked(String order, Runnable inside) {
    inside.run();
  }

  @RateLimited(value = RATE, key = "{user}", name = "api")
  public boolean limited(String user) {
    return true;
  }
}
