-- Commands are the table's operations that are not locks. Each returns its answer, or nothing if it
-- has to wait for the end of a recovery. They lie in one function so that a batch of locks does not
-- pay for making them.

local function runCommand(kind, name, details)
  -- 'S' (size, floor): a block of a sequence, just below a ceiling that rises by 4,096 a
  -- millisecond from 2026. Answers the first ID and the ceiling, which may be lower.
  local function cutSequence()
    local size, floor = unpacked('>dd', details)
    local START = 1767225600000000
    local function ceilingAt(time)
      return math.floor((time - START) / 1000) * 4096 + math.floor((time - START) % 1000 * 4.096)
    end
    floor = math.max(floor, ceilingAt(recoveredAt), get(name) and unpacked('>d', get(name)) or 0)
    local floorTime = START + math.floor(floor / 4096) * 1000
    if floor > 1 and floorTime > now then -- They were given out by a clock that was ahead of this.
      now, lastStep = floorTime, floorTime
    end
    local ceiling = ceilingAt(now)
    local from = math.max(floor, ceiling - size)
    put(name, pack('>d', math.max(from, ceiling)))
    return pack('>dd', from, ceiling)
  end

  -- 'C' (period, at least, session id, size): a block of a counter, for a caller who has asked the
  -- application under its present session. Answers 'k', the last ID and the size; 's' and that
  -- session id; or 'o' if the period is too old. 'R' only raises the count. Counts are two 32-bit
  -- halves.
  local function count()
    local COUNT, WORD = '>dI4I4', 2 ^ 32
    local period, high, low, askedAs, size = unpacked(COUNT .. 'c8d', details)
    if kind == 'C' and askedAs ~= me then
      return 's' .. me
    end
    local stored, kept = get(name) or '', ''
    for at = 1, #stored, 16 do
      local other, otherHigh, otherLow = unpacked(COUNT, stored, at)
      if other > period + 2 then
        return 'o'
      elseif other ~= period then
        kept = other < period - 2 and kept or kept .. sub(stored, at, at + 15)
      elseif otherHigh > high or otherHigh == high and otherLow > low then
        high, low = otherHigh, otherLow
      end
    end
    size = high == WORD / 2 - 1 and math.min(size, WORD - 1 - low) or size
    high, low = high + math.floor((low + size) / WORD), (low + size) % WORD
    put(name, kept .. pack(COUNT, period, high, low))
    return pack('>c1I4I4d', 'k', high, low, size)
  end

  -- 'O' (time, claimant): claims a job's run, unless that or a later one is claimed. Answers the
  -- claim that stands. 'M' is its restore command.
  local function claimRun()
    if not get(name) or unpacked('>d', details) > unpacked('>d', get(name)) then
      put(name, details)
    end
    return get(name)
  end

  -- 'Z' (capacity) resizes a lock. 'H' answers its first holder's stamp and label.
  local function resizeOrDescribe()
    open(name)
    capacity = kind == 'Z' and unpacked('>I4', details) or capacity
    pruneHolders()
    advance(true)
    save()
    if used == 0 then
      return ''
    end
    return sub(shares, 25, 32) .. get('n' .. sub(shares, 1, 8))
  end

  -- 'W' (a report of waits, or nothing) replaces the session's. Answers those of the last second.
  local function exchangeWaits()
    local stored, at, kept, reports = get(name) or '', 1, {}, {}
    while at <= #stored do
      local session, time, report, after = unpacked('>c8dI4c0', stored, at)
      if session ~= me and now - time < 1e6 then
        kept[#kept + 1], reports[#kept + 1] = sub(stored, at, after - 1), report
      end
      at = after
    end
    if details ~= '' and #stored < 512 * 1024 then
      kept[#kept + 1], reports[#kept + 1] = pack('>c8dI4c0', me, now, #details, details), details
    end
    put(name, #kept > 0 and table.concat(kept))
    return table.concat(reports)
  end

  if kind == 'R' or kind == 'M' then -- A restore command answers whether it came in time.
    local _ = kind == 'R' and count() or claimRun()
    return recoveryStart > 0 and '\1' or '\0'
  elseif kind == 'T' then -- What the session's threads are doing, for inspect.lua to show.
    put('v' .. me, details ~= '' and pack('>d', now) .. details)
    return ''
  elseif kind == 'Y' then
    -- Whether it wants to close lazily, the latest 's' whose drops it has sent, who has asked it.
    local canBeAsked = sub(details, 1, 1) == '\1'
      and type(redis.pcall('PUBLISH', myChannel, '')) ~= 'table'
    put('y' .. me, canBeAsked and sub(details, 2, 9))
    mayCloseLazily = canBeAsked and 1 or 0
    for at = 10, #details, 8 do
      local _ = isLive(sub(details, at, at + 7)) and prompt(sub(details, at, at + 7))
    end
    return nil
  elseif recoveryStart > 0 then
    return nil
  elseif kind == 'S' then
    return cutSequence()
  elseif kind == 'C' then
    return count()
  elseif kind == 'O' then
    return claimRun()
  elseif kind == 'W' then
    return exchangeWaits()
  elseif kind == 'Z' or kind == 'H' then
    return resizeOrDescribe()
  end
  return '' -- 'P', a ping
end

