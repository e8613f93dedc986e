package dev.baton.shop;

import org.springframework.data.jpa.repository.JpaRepository;

interface Stocks extends JpaRepository<Stock, String> {}
