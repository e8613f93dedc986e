package dev.baton.spring.boot;

import static dev.baton.spring.boot.FactoryChecks.privateField;
import static dev.baton.spring.boot.FactoryChecks.refusal;
import static dev.baton.spring.boot.FactoryChecks.requireNoOverrides;

import dev.baton.lettuce.LettuceConnector;
import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import dev.baton.redis.RedisUri;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultClientResources;
import io.lettuce.core.resource.DnsResolver;
import io.lettuce.core.resource.DnsResolvers;
import io.lettuce.core.resource.SocketAddressResolver;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.util.List;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Makes a connector to the Redis that a {@link LettuceConnectionFactory} uses, or refuses. */
final class LettuceFactoryReader {
  /** By name, since its jar is optional. */
  private static final String NETTYS_DNS = "io.netty.resolver.dns.DnsAddressResolverGroup";

  private LettuceFactoryReader() {}

  static Connector connector(LettuceConnectionFactory factory) {
    requireNoOverrides(factory, LettuceConnectionFactory.class);
    // The getters answer localhost:6379 for a configuration that they do not cover.
    RedisConfiguration configuration =
        privateField(
            factory, LettuceConnectionFactory.class, "configuration", RedisConfiguration.class);
    var client = factory.getClientConfiguration();
    RedisUri uri = RedisUris.of(configuration, factory.getDatabase(), client.isUseSsl());
    client.getClientResources().ifPresent(LettuceFactoryReader::requireNoRedirection);
    // Under static master/replica, the client has no URI of its own to compare.
    if (factory.isRunning()
        && !(configuration instanceof RedisStaticMasterReplicaConfiguration)
        && factory.getNativeClient() instanceof RedisClient running) {
      requireUnchanged(uri, privateField(running, RedisClient.class, "redisURI", RedisURI.class));
    }
    return LettuceConnector.of(
        uri, client.getClientOptions().orElseGet(ClientOptions::create), client.getVerifyMode());
  }

  private static void requireUnchanged(RedisUri settings, RedisURI inUse) {
    boolean sameServer =
        settings.sentinelMaster() != null
            ? settings.sentinelMaster().equals(inUse.getSentinelMasterId())
            : settings.addresses().equals(List.of(new Address(inUse.getHost(), inUse.getPort())));
    if (!sameServer || settings.database() != inUse.getDatabase()) {
      throw refusal(
          "the connection factory's address or database was changed after it started,"
              + " and its client still uses the earlier one");
    }
  }

  /** Baton has resources of its own, so it would miss what these do to a connection. */
  @SuppressWarnings("ReferenceEquality") // Lettuce's defaults are single objects.
  private static void requireNoRedirection(ClientResources resources) {
    SocketAddressResolver resolver = resources.socketAddressResolver();
    if (resolver.getClass() != SocketAddressResolver.class) {
      throw redirectedBy("SocketAddressResolver");
    }
    DnsResolver dns =
        privateField(resolver, SocketAddressResolver.class, "dnsResolver", DnsResolver.class);
    if (!(dns instanceof DnsResolvers)) {
      throw redirectedBy("DnsResolver");
    }
    Object group = resources.addressResolverGroup();
    if (group != DefaultClientResources.DEFAULT_ADDRESS_RESOLVER_GROUP
        && group != DefaultAddressResolverGroup.INSTANCE
        && !group.getClass().getName().equals(NETTYS_DNS)) {
      throw redirectedBy("AddressResolverGroup");
    }
  }

  private static IllegalStateException redirectedBy(String part) {
    return refusal(
        "Lettuce's ClientResources have a custom " + part + ", which can redirect a connection");
  }
}
