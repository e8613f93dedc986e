-- The three algorithms, as bucket.lua describes them.

local bucket = { age = ageBucket, wait = waitForBucket }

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

