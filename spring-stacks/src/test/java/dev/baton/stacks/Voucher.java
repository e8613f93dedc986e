package dev.baton.stacks;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Convert;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.math.BigDecimal;
import java.time.LocalDateTime;

/** Its values do not come back from the database equal to what was written. */
@Entity
public class Voucher {
  @Id Long id = 1L;
  int uses = 10;
  BigDecimal worth = new BigDecimal("1.005");
  LocalDateTime issued = LocalDateTime.of(2026, 1, 1, 0, 0, 0, 123_456_789);
  @Embedded Item.Note note = new Item.Note();

  @Convert(converter = CodeColumn.class)
  Code code = new Code("a");

  public Long getId() {
    return id;
  }

  /** It has no equals(). */
  static final class Code {
    final String text;

    Code(String text) {
      this.text = text;
    }
  }

  public static final class CodeColumn implements AttributeConverter<Code, String> {
    @Override
    public String convertToDatabaseColumn(Code code) {
      return code.text;
    }

    @Override
    public Code convertToEntityAttribute(String text) {
      return new Code(text);
    }
  }
}
