package dev.baton.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.spring.WithLock;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.data.domain.Page;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The ways in which an application reads the stock and then writes it. */
class JdbcShop {
  @Autowired private Items items;
  @Autowired private ItemMapper mapper;
  @Autowired private EntityManager entities;
  @Autowired private JdbcTemplate sql;

  @WithLock("item:{id}")
  @Transactional
  public void buyByFind(long id) {
    sell(items.findById(id).orElseThrow());
  }

  @WithLock("item:1")
  @Transactional
  public void buyByQuery() {
    sell(items.findByName("teapot"));
  }

  @WithLock("item:1")
  @Transactional
  public void buyThroughACollection() {
    sell(entities.find(Shelf.class, 1L).items().get(0));
  }

  @WithLock("item:{item.id}")
  @Transactional
  public void buy(Item item) {
    sell(items.save(item));
  }

  @WithLock("item:{id}")
  @Transactional
  public void buyByMyBatis(long id) {
    int stock = mapper.stock(id);
    if (stock > 0) {
      mapper.setStock(id, stock - 1);
      mapper.order(id);
    }
  }

  @WithLock("item:{id}")
  @Transactional(propagation = Propagation.REQUIRES_NEW)
  public void buyApart(long id) {
    sell(items.findById(id).orElseThrow());
  }

  @WithLock("item:{id}")
  @Transactional
  public <T> T under(long id, Supplier<T> work) {
    return work.get();
  }

  @WithLock("voucher:{voucher.id}")
  @Transactional
  public int redeem(Voucher voucher) {
    return --entities.merge(voucher).uses;
  }

  @WithLock("stock-taking")
  public List<Integer> stocks(Page<Item> page) {
    return page.map(item -> item.stock).getContent();
  }

  private void sell(Item item) {
    if (item.takeOne()) {
      sql.update("INSERT INTO orders VALUES (?)", item.id);
    }
  }

  /** Open-in-view gives each request one persistence context. */
  @RestController
  static class Web {
    @Autowired private Items items;
    @Autowired private JdbcShop shop;
    @Autowired private Baton baton;

    @PostMapping("/checked")
    public void checked() {
      assertThat(items.findById(1L)).isPresent();
      shop.buyByFind(1);
    }

    @PostMapping("/twice")
    public void twice() {
      shop.buyByFind(1);
      shop.buyByFind(1);
    }

    @PostMapping("/passed")
    public void passed() {
      shop.buy(items.findById(1L).orElseThrow());
    }

    @PostMapping("/inside")
    @Transactional(isolation = Isolation.READ_COMMITTED)
    public void inside() {
      checked();
    }

    @PostMapping("/by-hand")
    public void byHand() throws InterruptedException {
      baton.lock("item:1").run(Duration.ofSeconds(10), lease -> shop.buyByFind(1));
    }

    @PostMapping("/audited")
    public void audited() {
      shop.under(
          1,
          () -> {
            shop.buyByFind(1);
            shop.buyApart(2);
            return null;
          });
    }

    @PostMapping("/plain")
    public void plain() {
      shop.buyByFind(1);
    }
  }
}
