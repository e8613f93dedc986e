package dev.baton.spring.data;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.ibatis.cache.Cache;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.session.SqlSessionFactory;
import org.jspecify.annotations.Nullable;
import org.mybatis.spring.SqlSessionHolder;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * A session repeats the result of a select that it has made before, and so does a mapper's cache.
 */
final class MyBatisCache implements ReadCache {
  private final Supplier<List<org.apache.ibatis.session.Configuration>> configurations;
  private final BooleanSupplier hasLock;
  private volatile Set<Cache> mapperCaches = Set.of();
  private volatile int statementsSeen;

  MyBatisCache(ListableBeanFactory beans, BooleanSupplier hasLock) {
    this.hasLock = hasLock;
    this.configurations =
        SingletonSupplier.of(
                () ->
                    beans.getBeanProvider(SqlSessionFactory.class).stream()
                        .map(SqlSessionFactory::getConfiguration)
                        .toList())
            ::obtain;
  }

  @Override
  public void afterLock(boolean bound) {
    ReadCache.bound(SqlSessionHolder.class).forEach(holder -> holder.getSqlSession().clearCache());
    int statements =
        configurations.get().stream().mapToInt(each -> each.getMappedStatementNames().size()).sum();
    if (statements != statementsSeen) {
      guardMapperCaches(statements);
    }
    mapperCaches.forEach(Cache::clear); // For work under the lock on other threads.
  }

  private synchronized void guardMapperCaches(int statements) {
    Set<Cache> found = new HashSet<>();
    for (var configuration : configurations.get()) {
      // MyBatis also keeps markers for ambiguous names among them.
      for (Object each : configuration.getMappedStatements().toArray()) {
        if (each instanceof MappedStatement statement && statement.getCache() != null) {
          Cache cache = statement.getCache();
          if (!(cache instanceof MissUnderLock)) {
            PropertyAccessorFactory.forDirectFieldAccess(statement)
                .setPropertyValue("cache", new MissUnderLock(cache, hasLock));
          }
          found.add(statement.getCache());
        }
      }
    }
    mapperCaches = found;
    statementsSeen = statements;
  }

  /** Clearing is not enough: a reader with no lock puts its old row there when it commits. */
  private record MissUnderLock(Cache cache, BooleanSupplier hasLock) implements Cache {
    @Override
    public @Nullable Object getObject(Object key) {
      Object hit = cache.getObject(key);
      if (hit == null || !hasLock.getAsBoolean()) {
        return hit;
      }
      cache.clear();
      cache.getObject(key); // A blocking cache takes a value only after a miss.
      return null;
    }

    @Override
    public String getId() {
      return cache.getId();
    }

    @Override
    public void putObject(Object key, Object value) {
      cache.putObject(key, value);
    }

    @Override
    public Object removeObject(Object key) {
      return cache.removeObject(key);
    }

    @Override
    public void clear() {
      cache.clear();
    }

    @Override
    public int getSize() {
      return cache.getSize();
    }
  }
}
