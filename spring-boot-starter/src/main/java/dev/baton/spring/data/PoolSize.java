package dev.baton.spring.data;

import java.util.Optional;
import java.util.function.IntSupplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.util.function.SingletonSupplier;

/** The size of the application's connection pool, if it has just one and Boot can read it. */
final class PoolSize {
  private PoolSize() {}

  /** It gives 0 if there is no such pool. */
  static IntSupplier of(ListableBeanFactory beans) {
    SingletonSupplier<Optional<DataSourcePoolMetadata>> pool =
        SingletonSupplier.of(
            () ->
                Optional.ofNullable(beans.getBeanProvider(DataSource.class).getIfUnique())
                    .filter(source -> beans.getBeanNamesForType(DataSource.class).length == 1)
                    .map(
                        new CompositeDataSourcePoolMetadataProvider(
                                beans.getBeanProvider(DataSourcePoolMetadataProvider.class).stream()
                                    .toList())
                            ::getDataSourcePoolMetadata));
    return () -> pool.obtain().map(DataSourcePoolMetadata::getMax).orElse(0);
  }
}
