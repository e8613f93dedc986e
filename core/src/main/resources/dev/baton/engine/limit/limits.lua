-- Runs a batch of rate-limit operations. docs/design.md gives the stored format.
--
-- KEYS[n]  one caller's key
-- ARGV[n]  an OPERATION on it, then a RATE for each meter. The verbs are 't' take, 'p' peek,
--          'f' refund and 'r' reset. A take may ask for more permits ahead, and gets what is there.
--
-- Reply    for each key a length, then an ANSWER, or '!' and what is wrong with the key

local OPERATION = '>c1dd' -- verb, permits, permits ahead
local RATE = '>c1dddd' -- algorithm, permits, period, burst, label
local ANSWER = '>I4Bddd' -- its length, allowed, remaining, retry after, permits ahead

-- A meter's first byte has the format version, 1, in its high half, and its form in the low.
local SHORT, SHORT_FORM = 0x10, '>BI3I4I3B' -- since (in two parts), used, fraction
-- since, used, fraction, excess, the burst that it exceeds, the length of the log that follows
local LONG, LONG_FORM = 0x11, '>BdddddI2'

-- Where a key has several meters, each is wrapped in: its rate's label, its expiry, its length.
local LABELLED, LABELLED_FORM = 0x12, '>BddI2c0'
local MOST_METERS = 16

-- Reads stored usage into a meter, and returns whether it could.
local function read(m, value)
  local form, high, burst, length, at = string.byte(value), nil, nil, nil, nil
  if form == SHORT and #value == 12 then
    form, high, m.since, m.used, m.fraction = unpacked(SHORT_FORM, value)
    m.since = high * 2 ^ 32 + m.since
    return true
  elseif form == LONG and #value >= 43 then
    form, m.since, m.used, m.fraction, m.excess, burst, length, at = unpacked(LONG_FORM, value)
    if m.burst > burst or m.algorithm ~= bucket then
      m.used, m.excess = m.used + m.excess, 0
    end
    m.log = length > 0 and m.algorithm == sliding and sub(value, at) or nil
    return true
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
    for at = 1, #rates, 33 do
      local algorithm, permits, period, burst, label = unpacked(RATE, rates, at)
      list[#list + 1] = {
        algorithm = ALGORITHMS[algorithm], permits = permits, period = period, burst = burst,
        label = label,
      }
    end
    metersOf[rates] = list
  end
  return list
end

-- The meters in a value that has several: { label, expiry, usage } for each.
local function unwrap(value)
  if value and string.byte(value) == LABELLED then
    local parts, at = {}, 1
    while at + 19 <= #value do
      local _, label, expiry, usage, after = unpacked(LABELLED_FORM, value, at)
      parts[#parts + 1], at = { label = label, expiry = expiry, usage = usage }, after
    end
    return parts
  end
end

-- Fills and ages the meters, and returns whether the value could be read. A label is about the
-- rate's period. A rate that is new to the caller starts from the nearest, so gives no fresh burst.
local function load(list, value, parts)
  for i = 1, #list do
    local m, usage, nearest = list[i], value, math.huge
    for p = 1, parts and #parts or 0 do
      local part = parts[p]
      local distance = max(part.label / m.label, m.label / part.label)
      part.replaced = part.replaced or distance == 1
      if distance < nearest then
        usage, nearest = part.usage, distance
      end
    end
    m.used, m.since, m.fraction, m.excess, m.log = 0, now, 0, 0, nil
    if usage and not read(m, usage) then
      return false
    end
    m.algorithm.age(m)
  end
  return true
end

local function timeToEmpty(m)
  return m.used > 0 and m.algorithm.wait(m, m.used) or 0
end

-- Charges the meters, and returns the new value and how long it is needed. Meters of rates that
-- only another version of the program has are kept.
local function charged(list, parts, count)
  local only = #list == 1 and not parts and list[1]
  if only then
    only.algorithm.charge(only, count)
    return written(only), timeToEmpty(only)
  end
  local value, life, room = '', 0, MOST_METERS - #list
  local function add(label, expiry, usage)
    value = value .. pack(LABELLED_FORM, LABELLED, label, expiry, #usage, usage)
    life = max(life, expiry - now)
  end
  for i = 1, #list do
    local m = list[i]
    m.algorithm.charge(m, count)
    add(m.label, now + timeToEmpty(m), written(m))
  end
  for _, part in ipairs(parts or {}) do
    if not part.replaced and part.expiry > now and room > 0 then
      add(part.label, part.expiry, part.usage)
      room = room - 1
    end
  end
  return value, life
end

local stored, values, lives = redis.call('MGET', unpack(KEYS)), {}, {}

-- MGET reads a key of another type as missing, and SET would overwrite it.
local strangers = redis.call('EXISTS', unpack(KEYS))
for i = 1, #KEYS do
  strangers = stored[i] and strangers - 1 or strangers
end

local answers = {}

local function fault(problem)
  answers[#answers + 1] = pack('>I4', #problem + 1) .. '!' .. problem
end

-- Answers one operation. Of a take that comes `times` times in a row, it answers as many as fit.
local function decide(key, value, operation, times)
  local verb, permits, ahead = unpacked(OPERATION, operation)
  local list = meters(sub(operation, 18))
  local parts = unwrap(value)
  if not load(list, value, parts) then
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
    times = ahead == 0 and permits > 0 and min(times, floor(free / permits)) or 1
    charge = times * permits + ahead
  elseif verb == 'f' then
    charge = -permits
  end
  if verb == 'r' then
    values[key], lives[key] = false, 0
  elseif verb ~= 'p' then
    local usage, life = charged(list, parts, charge)
    -- A refusal changes no usage. It only keeps the key for as long as the present rate needs it.
    values[key], lives[key] = life > 0 and (charge == 0 and value or usage), life
  end
  for still = (charge > 0 and times or 1) - 1, 0, -1 do
    local remaining = max(0, free - charge + still * permits)
    answers[#answers + 1] = pack(ANSWER, 25, allowed and 1 or 0, remaining, retry, ahead)
  end
end

local alike = 0 -- The operations from the next one up to this one are all the same.
while #answers < #KEYS do
  local i = #answers + 1
  local key, operation = KEYS[i], ARGV[i]
  alike = max(alike, i)
  while KEYS[alike + 1] == key and ARGV[alike + 1] == operation do
    alike = alike + 1
  end
  local value = values[key]
  if value == nil then
    value = stored[i]
  end
  decide(key, value, operation, alike - i + 1)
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
