package dev.baton.shop;

import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;

interface Purchases extends JpaRepository<Purchase, String> {
  Optional<Purchase> findFirstByNumberStartingWithOrderByNumberDesc(String day);
}
