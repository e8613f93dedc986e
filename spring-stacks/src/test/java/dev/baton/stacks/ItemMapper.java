package dev.baton.stacks;

import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

@Mapper
interface ItemMapper {
  @Select("SELECT stock FROM item WHERE id = #{id}")
  int stock(long id);

  @Update("UPDATE item SET stock = #{stock} WHERE id = #{id}")
  void setStock(long id, int stock);

  @Insert("INSERT INTO orders VALUES (#{id})")
  void order(long id);
}
