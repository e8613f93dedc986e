package dev.baton.stacks

import dev.baton.LeaseLostException
import dev.baton.spring.CurrentLease
import dev.baton.spring.RateLimited
import dev.baton.spring.RateLimitedException
import dev.baton.spring.WithLock
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.reactor.awaitSingleOrNull
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.BeforeEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.springframework.transaction.annotation.Transactional

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KotlinStackTest {
  open class Shop(private val sql: ReactiveShop) {
    @WithLock("item:{id}")
    @Transactional
    open suspend fun buy(id: Long, beforeCommit: suspend () -> Unit = {}): Long {
      sql.sell().awaitSingleOrNull()
      beforeCommit()
      return withContext(Dispatchers.Default) { CurrentLease.get().token() }
    }

    @WithLock("item:{id}")
    open fun tokens(id: Long): Flow<Long> = flow {
      repeat(2) {
        delay(1)
        emit(CurrentLease.get().token())
      }
    }

    @Transactional
    open suspend fun inTransaction(work: suspend () -> Unit) {
      work()
      delay(2)
    }

    @RateLimited("1/h", key = "{user}")
    open suspend fun code(user: String): String = "code for $user"

    @RateLimited("1/h")
    open fun codes(): Flow<Int> = flow { emit(1) }
  }

  open class CallsItself {
    @WithLock("item:{id}")
    open fun buy(id: Long, count: Int = 1) = id + count

    open fun buyOne() = buy(1)
  }

  open class CallsItselfInACoroutine {
    @WithLock("item:{id}") open suspend fun buy(id: Long, count: Int = 1) = id + count

    open suspend fun buyOne() = withContext(Dispatchers.IO) { buy(1) }
  }

  open class CallsItselfInAFlow {
    @WithLock("item:{id}") open suspend fun buy(id: Long) = id

    open fun buyOne(ids: Flow<Long>) = ids.map { buy(it) }
  }

  open class CallsItselfByReference {
    @WithLock("item:{id}") open fun buy(id: Long) = id

    open fun buyOne(): (Long) -> Long = ::buy
  }

  open class CallsItsProxy {
    open var self: CallsItsProxy? = null

    @WithLock("item:{id}") open suspend fun buy(id: Long) = id.also { delay(1) }

    open suspend fun buyOne() = withContext(Dispatchers.IO) { self!!.buy(1) }

    open fun buyer(): suspend (Long) -> Long = self!!::buy
  }

  private val sale = Sale.onR2dbc(Shop::class.java, ReactiveShop::class.java)
  private val shop = sale.bean(Shop::class.java)

  @BeforeEach fun restock() = sale.restock()

  @AfterAll fun close() = sale.close()

  @Test
  fun aSuspendFunctionInsideACallersTransactionSellsExactlyTheStock() =
      sale.assertSellsExactlyTheStock { instance, _ ->
        val own = instance.getBean(Shop::class.java)
        runBlocking { own.inTransaction { own.buy(1) } }
      }

  @Test
  fun itIsReentrantAndItsLeaseFollowsTheCoroutine(): Unit = runBlocking {
    var inner = 0L
    assertThat(shop.buy(1) { inner = shop.buy(1) }).isEqualTo(inner)
    assertThat(sale.orders()).isEqualTo(2)
  }

  @Test
  fun aLostLeaseRollsBack() {
    assertThatThrownBy {
          runBlocking { shop.buy(1) { withContext(Dispatchers.IO) { sale.loseLeases() } } }
        }
        .isInstanceOf(LeaseLostException::class.java)
    assertThat(sale.orders()).isZero()
  }

  @Test
  fun aFlowHoldsTheLockForEachCollection(): Unit = runBlocking {
    val tokens = shop.tokens(1)
    assertThat(sale.isFree("item:1")).isTrue()
    val first = tokens.toList()
    assertThat(first).containsExactly(first[0], first[0])
    assertThat(tokens.map { it > first[0] }.toList()).containsExactly(true, true)
  }

  @Test
  fun limitsApply() {
    assertThat(runBlocking { shop.code("a") + shop.codes().toList() }).isEqualTo("code for a[1]")
    assertThatThrownBy { runBlocking { shop.code("a") } }
        .isInstanceOf(RateLimitedException::class.java)
    assertThatThrownBy { runBlocking { shop.codes().toList() } }
        .isInstanceOf(RateLimitedException::class.java)
  }

  @Test
  fun aSelfCallFailsTheStart() {
    for (bean in listOf(CallsItself::class, CallsItselfInACoroutine::class, CallsItselfInAFlow::class, CallsItselfByReference::class)) {
      assertThatThrownBy { sale.create(bean.java) }
        .hasMessageContaining("buyOne() calls it through `this`")
    }
    sale.create(CallsItsProxy::class.java)
  }
}
