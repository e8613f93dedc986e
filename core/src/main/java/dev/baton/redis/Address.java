package dev.baton.redis;

/** Where a Redis node or a Sentinel listens. */
public record Address(String host, int port) {
  /** Stands for wherever the application's own client points, when that client does not say. */
  public static final Address UNDISCLOSED =
      new Address("the address in the application's client", 0);

  @Override
  public String toString() {
    if (port == 0) {
      return host;
    }
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
