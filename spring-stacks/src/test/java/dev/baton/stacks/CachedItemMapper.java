package dev.baton.stacks;

import org.apache.ibatis.annotations.CacheNamespace;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

@Mapper
@CacheNamespace(blocking = true)
interface CachedItemMapper {
  @Select("SELECT stock FROM item WHERE id = #{id}")
  int stock(long id);
}
