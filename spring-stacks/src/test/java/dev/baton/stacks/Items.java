package dev.baton.stacks;

import org.springframework.data.jpa.repository.JpaRepository;

interface Items extends JpaRepository<Item, Long> {
  Item findByName(String name);
}
