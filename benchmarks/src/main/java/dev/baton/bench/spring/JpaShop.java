package dev.baton.bench.spring;

import dev.baton.spring.WithLock;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.UUID;
import org.h2.jdbcx.JdbcConnectionPool;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** Reads one entity and writes it, in a transaction. */
public class JpaShop {
  @Entity(name = "Stock")
  static class Stock {
    @Id String name = "";
    long sold;
  }

  @EnableTransactionManagement
  static class Setup {
    @Bean(destroyMethod = "dispose")
    JdbcConnectionPool connections() {
      JdbcConnectionPool pool =
          JdbcConnectionPool.create("jdbc:h2:mem:" + UUID.randomUUID(), "", "");
      pool.setMaxConnections(64);
      return pool;
    }

    @Bean
    LocalContainerEntityManagerFactoryBean entityManagerFactory(JdbcConnectionPool connections) {
      LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
      HibernateJpaVendorAdapter hibernate = new HibernateJpaVendorAdapter();
      hibernate.setGenerateDdl(true);
      factory.setJpaVendorAdapter(hibernate);
      factory.setDataSource(connections);
      factory.setManagedTypes(PersistenceManagedTypes.of(Stock.class.getName()));
      return factory;
    }

    @Bean
    JpaTransactionManager transactionManager(EntityManagerFactory factory) {
      return new JpaTransactionManager(factory);
    }

    @Bean
    JpaShop shop(EntityManagerFactory factory) {
      return new JpaShop(SharedEntityManagerCreator.createSharedEntityManager(factory));
    }
  }

  private final EntityManager entities;

  JpaShop(EntityManager entities) {
    this.entities = entities;
  }

  @WithLock("order:{name}")
  @Transactional
  public void locked(String name, Runnable inside) {
    sell(name, inside);
  }

  @Transactional
  public void unlocked(String name, Runnable inside) {
    sell(name, inside);
  }

  private void sell(String name, Runnable inside) {
    Stock stock = entities.find(Stock.class, name);
    if (stock == null) {
      stock = new Stock();
      stock.name = name;
      entities.persist(stock);
    }
    inside.run();
    stock.sold++;
  }
}
