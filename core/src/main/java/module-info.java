/** Distributed locks on Redis. Start at {@link dev.baton.Baton}. */
module dev.baton {
  requires transitive org.jspecify;

  exports dev.baton;
  exports dev.baton.cache;
  exports dev.baton.id;
  exports dev.baton.limit;
  exports dev.baton.lock;
  exports dev.baton.observe;
  exports dev.baton.redis;
  exports dev.baton.text;

  uses dev.baton.redis.Connector.Provider;
}
