-- The three algorithms. A meter is one rate with one caller's usage:
--   permits, period, burst   the rate, which travels with each call; times are in microseconds
--   used, since, fraction    the usage, which means much the same to every algorithm and rate
--   excess                   usage beyond a token bucket's burst, from before that was lowered
--   log                      for a sliding window, when the permits were taken
-- Each algorithm can age() its usage to now, say how long to wait() until `count` more permits are
-- back, and charge() for permits. All numbers are integers below 2^53, so nothing drifts.
-- No time in a meter is later than now: limits.lua moves such times back before they get here.

local pack, unpacked, sub, byte = struct.pack, struct.unpack, string.sub, string.byte
local floor, ceil, min, max, huge = math.floor, math.ceil, math.min, math.max, math.huge

local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

-- The quotient and remainder of (a * b - less) / c, even if a * b is too large for a double.
local function mulDiv(a, b, less, c)
  local quotient, rest = 0, a * b
  if rest >= 2 ^ 52 then
    local bit, bQuotient, bRest = 2 ^ 52, floor(b / c), math.fmod(b, c)
    rest = 0
    while bit >= 1 do -- long multiplication, with the remainder kept below c
      quotient, rest = 2 * quotient, 2 * rest
      if a >= bit then
        a, quotient, rest = a - bit, quotient + bQuotient, rest + bRest
      end
      local carry = floor(rest / c)
      quotient, rest, bit = quotient + carry, rest - carry * c, bit / 2
    end
  end
  local carry = floor((rest - less) / c)
  return quotient + carry, rest - less - carry * c
end

-- Permits have been dripping back since the moment `since + fraction / permits`. Aging moves that
-- moment by whole drips only, so no part of one is lost.
local bucket = {}

function bucket.age(m)
  if m.used > m.burst then -- The limit was lowered. A caller of the higher one must still see this.
    m.used, m.excess = m.burst, m.excess + m.used - m.burst
  end
  m.fraction = m.fraction < m.permits and m.fraction or m.permits - 1
  local drips, part = mulDiv(now - m.since, m.permits, m.fraction, m.period)
  if drips >= m.used then
    m.used, m.excess, m.since, m.fraction = 0, 0, now, 0
  elseif drips > 0 then
    local ago = ceil(part / m.permits)
    m.used, m.since, m.fraction = m.used - drips, now - ago, ago * m.permits - part
  end
end

function bucket.wait(m, count)
  local micros, rest = mulDiv(count, m.period, -m.fraction, m.permits)
  return m.since + micros + (rest > 0 and 1 or 0) - now
end

function bucket.charge(m, count)
  m.used = m.used + count > 0 and m.used + count or 0
end

-- The window opened at `since`.
local fixed = { charge = bucket.charge }

function fixed.age(m)
  if m.used == 0 or now >= m.since + m.period then
    m.used, m.since = 0, now
  end
  m.fraction = 0
end

function fixed.wait(m)
  return m.since + m.period - now
end

-- The log has a time and a count for each charge, oldest first. Past EXACT entries, the charges of
-- one SLICES-th of the period share an entry with the time of the last: they come back a little
-- late, and never early.
local sliding = {}
local ENTRY, ENTRY_SIZE, EXACT, SLICES = '>dd', 16, 128, 64

function sliding.age(m)
  local log, at = m.log or pack(ENTRY, m.since, m.used), 1
  while at <= #log do
    local taken, count = unpacked(ENTRY, log, at)
    if count > 0 and now < taken + m.period then
      break
    end
    m.used, at = m.used - count, at + ENTRY_SIZE
  end
  m.log, m.fraction = sub(log, at), 0
end

function sliding.wait(m, count)
  if count >= m.used then
    return m.since + m.period - now
  end
  local at, taken, entry = 1, 0, 0
  while count > 0 do
    taken, entry, at = unpacked(ENTRY, m.log, at)
    count = count - entry
  end
  return taken + m.period - now
end

-- A refund does not say which charge it undoes. Undoing the oldest can never admit too many.
function sliding.charge(m, count)
  local log, slice = m.log, m.period / SLICES
  m.used = max(0, m.used + count)
  while count < 0 and #log > 0 do
    local oldest, entry = unpacked(ENTRY, log)
    log = (entry + count > 0 and pack(ENTRY, oldest, entry + count) or '') .. sub(log, ENTRY_SIZE + 1)
    count = min(0, count + entry)
  end
  if count > 0 then
    m.since = now
    if #log > 0 then
      local newest, entry = unpacked(ENTRY, log, #log - ENTRY_SIZE + 1)
      local crowded = #log >= EXACT * ENTRY_SIZE
      if newest == m.since or crowded and floor(newest / slice) == floor(m.since / slice) then
        log, count = sub(log, 1, -ENTRY_SIZE - 1), count + entry
      end
    end
    log = log .. pack(ENTRY, m.since, count)
  end
  m.log = log
end

local ALGORITHMS = { T = bucket, F = fixed, S = sliding }

