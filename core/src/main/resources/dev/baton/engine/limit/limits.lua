-- Runs a batch of rate-limit operations. docs/design.md gives the stored format.
--
-- KEYS[n]  one caller's key
-- ARGV[n]  an OPERATION on it, then a RATE for each meter. The verbs are 't' take, 'p' peek,
--          'f' refund and 'r' reset. A take may ask for more permits ahead, and gets what is there.
--
-- Reply    for each key a length, then an ANSWER, or '!' and what is wrong with the key

local OPERATION = '>c1dd' -- verb, permits, permits ahead
local RATE = '>c1ddd' -- algorithm, permits, period, burst
local ANSWER = '>I4Bddd' -- its length, allowed, remaining, retry after, permits ahead

-- A meter's first byte has the format version, 1, in its high half, and its form in the low.
local SHORT, SHORT_FORM = 0x10, '>BI3I4I3B' -- since (in two parts), used, fraction
-- since, used, fraction, excess, the burst that it exceeds, the length of the log that follows
local LONG, LONG_FORM = 0x11, '>BdddddI2'

-- Reads the usage at `at` into a meter, and returns where the next starts; nothing if unreadable.
local function read(m, value, at)
  local form, high, burst, length = string.byte(value, at), nil, nil, nil
  if form == SHORT and #value >= at + 11 then
    form, high, m.since, m.used, m.fraction, at = unpacked(SHORT_FORM, value, at)
    m.since = high * 2 ^ 32 + m.since
    return at
  elseif form == LONG and #value >= at + 42 then
    form, m.since, m.used, m.fraction, m.excess, burst, length, at = unpacked(LONG_FORM, value, at)
    if m.burst > burst or m.algorithm ~= bucket then
      m.used, m.excess = m.used + m.excess, 0
    end
    m.log = length > 0 and m.algorithm == sliding and sub(value, at, at + length - 1) or nil
    return at + length
  end
end

local function written(m)
  if not m.log and m.excess == 0 and m.used < 2 ^ 24 and m.fraction < 256 then
    return pack(SHORT_FORM, SHORT, floor(m.since / 2 ^ 32), m.since % 2 ^ 32, m.used, m.fraction)
  end
  local log = m.log or ''
  return pack(LONG_FORM, LONG, m.since, m.used, m.fraction, m.excess, m.burst, #log) .. log
end

local metersOf = {} -- the rates of a limiter -> its meters, which every caller's usage passes through

local function meters(rates)
  local list = metersOf[rates]
  if not list then
    list = {}
    for at = 1, #rates, 25 do
      local algorithm, permits, period, burst = unpacked(RATE, rates, at)
      list[#list + 1] =
        { algorithm = ALGORITHMS[algorithm], permits = permits, period = period, burst = burst }
    end
    metersOf[rates] = list
  end
  return list
end

-- Fills and ages the meters, and returns whether the value could be read. A rate that is new to
-- the caller starts with the usage of the last stored one, so it gives no fresh burst.
local function load(list, value)
  local at = 1
  for i = 1, #list do
    local m = list[i]
    m.excess, m.log = 0, nil
    if value then
      local after = read(m, value, at)
      if not after then
        return false
      end
      at = after <= #value and after or at
    else
      m.used, m.since, m.fraction = 0, now, 0
    end
    m.algorithm.age(m)
  end
  return true
end

local stored, values, lives = redis.call('MGET', unpack(KEYS)), {}, {}

-- MGET reads a key of another type as missing, and SET would overwrite it.
local strangers = redis.call('EXISTS', unpack(KEYS))
for i = 1, #KEYS do
  strangers = stored[i] and strangers - 1 or strangers
end

local function fault(problem)
  return pack('>I4', #problem + 1) .. '!' .. problem
end

local function decide(key, value, operation)
  local verb, permits, ahead = unpacked(OPERATION, operation)
  local list = meters(sub(operation, 18))
  if not load(list, value) then
    return fault('has an unknown format version or is not a rate limit. Nothing was changed')
  elseif strangers > 0 and not value and values[key] == nil and redis.call('EXISTS', key) == 1 then
    return fault('holds a wrong type for a rate limit. Nothing was changed')
  end
  local free, retry = math.huge, 0
  for i = 1, #list do
    local m = list[i]
    local left = m.burst - m.used
    free = min(free, left)
    if left < permits and (verb == 't' or verb == 'p') then
      retry = max(retry, m.algorithm.wait(m, permits - left))
    end
  end
  local allowed, charge = free >= permits, 0
  ahead = allowed and min(ahead, free - permits) or 0
  if verb == 't' and allowed then
    charge = permits + ahead
  elseif verb == 'f' then
    charge = -permits
  end
  if verb == 'r' then
    values[key], lives[key] = false, 0
  elseif verb ~= 'p' then
    local usage, life = '', 0
    for i = 1, #list do
      local m = list[i]
      m.algorithm.charge(m, charge)
      usage = usage .. written(m)
      life = m.used > 0 and max(life, m.algorithm.wait(m, m.used)) or life
    end
    -- A refusal changes no usage. It only keeps the key for as long as the present rate needs it.
    values[key], lives[key] = life > 0 and (charge == 0 and value or usage), life
  end
  return pack(ANSWER, 25, allowed and 1 or 0, max(0, free - charge), retry, ahead)
end

local answers = {}
for i = 1, #KEYS do
  local key = KEYS[i]
  local value = values[key]
  if value == nil then
    value = stored[i]
  end
  answers[i] = decide(key, value, ARGV[i])
end

-- Redis keeps a script's first value in a buffer left over from earlier commands, which can be
-- twice the size. Writing that one again gives it a buffer that fits.
local writes = 2
for key, value in pairs(values) do
  if value then
    for _ = 1, writes do
      redis.call('SET', key, value, 'PX', string.format('%.0f', ceil(lives[key] / 1000) + 1))
    end
    writes = 1
  else
    redis.call('DEL', key)
  end
end
return table.concat(answers)
