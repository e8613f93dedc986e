package dev.baton.spring.data;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.ibatis.cache.Cache;
import org.apache.ibatis.session.SqlSessionFactory;
import org.mybatis.spring.SqlSessionHolder;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * A session repeats the result of a select that it has made before, and so does a mapper's cache.
 */
final class MyBatisCache implements ReadCache {
  private final Supplier<List<Cache>> mapperCaches;

  MyBatisCache(ListableBeanFactory beans) {
    mapperCaches =
        SingletonSupplier.of(
                () ->
                    beans.getBeanProvider(SqlSessionFactory.class).stream()
                        // MyBatis also keeps markers for ambiguous names among them.
                        .<Object>flatMap(
                            factory -> Stream.of(factory.getConfiguration().getCaches().toArray()))
                        .filter(Cache.class::isInstance)
                        .map(Cache.class::cast)
                        .distinct()
                        .toList())
            ::obtain;
  }

  @Override
  public void afterLock(boolean bound) {
    ReadCache.bound(SqlSessionHolder.class).forEach(holder -> holder.getSqlSession().clearCache());
    mapperCaches.get().forEach(Cache::clear);
  }
}
