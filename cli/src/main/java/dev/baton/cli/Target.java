package dev.baton.cli;

import dev.baton.Baton;
import dev.baton.jedis.JedisConnector;
import dev.baton.observe.Inspector;
import dev.baton.redis.Address;
import dev.baton.redis.Credentials;
import dev.baton.redis.RedisUri;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Which Redis and which namespace. Every command takes these. */
final class Target {
  @Option(
      names = "--redis",
      paramLabel = "URI",
      scope = ScopeType.INHERIT,
      order = 100,
      description = "Default: BATON_REDIS, or 127.0.0.1:6379. Put a password in BATON_PASSWORD.")
  private @Nullable String uri;

  @Option(
      names = "--namespace",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      order = 101,
      description = "Default: BATON_NAMESPACE, or baton.")
  private @Nullable String namespace;

  static Optional<String> setting(String variable) {
    return Optional.ofNullable(System.getenv(variable)).filter(value -> !value.isEmpty());
  }

  String namespace() {
    return Typed.name(namespace != null ? namespace : setting("BATON_NAMESPACE").orElse("baton"));
  }

  private RedisUri uri() {
    RedisUri given = RedisUri.parse(uri != null ? uri : setting("BATON_REDIS").orElse("127.0.0.1"));
    Credentials login = given.credentials();
    if (login.password() == null) {
      login = new Credentials(login.user(), setting("BATON_PASSWORD").orElse(null));
    }
    if (login.user() == null) {
      login = new Credentials(setting("BATON_USER").orElse(null), login.password());
    }
    return new RedisUri(
        given.addresses(),
        given.tls(),
        login,
        given.database(),
        given.sentinelMaster(),
        given.sentinelCredentials());
  }

  /** Without the login. */
  String address() {
    return uri().addresses().stream().map(Address::toString).collect(Collectors.joining(","));
  }

  Baton.Builder builder() {
    return Baton.builder().namespace(namespace()).connector(JedisConnector.of(uri(), null));
  }

  Inspector inspect() {
    return builder().inspect();
  }
}
