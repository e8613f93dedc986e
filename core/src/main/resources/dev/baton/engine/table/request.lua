-- Who sends this batch, and what it has measured. batch.lua describes the arguments.

local verb, me, batchNumber, lastAnswered, notificationsRead, myClock, myWall, myConfigEpoch,
  myRosterStamp, _, isHeartbeat, wantsEcho, isConfirmed, hasEntries, isClaiming, myChannel,
  readingsAt = unpacked(REQUEST .. 's', ARGV[1])

-- A wall clock that is a day ahead of the table's, and of the sender's own too, is set wrong.
local mostPlausible = now + myClock > 0 and math.max(now, myClock, myWall) + 86400e6 or NEVER
advanceClock(mostPlausible)
if now >= 2 ^ 53 then
  return redis.error_reply('BATON its clock is past the year 2255, where tokens end. Set it right')
end

-- Sentinel can elect a deposed primary again, which never knew that it had been replaced.
if myConfigEpoch > configEpoch and configEpoch >= 0 then
  sameServer, sameHistory = false, false
end
configEpoch = sameServer and math.max(configEpoch, myConfigEpoch) or myConfigEpoch

-- The client carries the table's clock on by its own, so it can tell when that has stepped. A slow
-- request looks like a step forward, which is harmless.
if myClock > 0 and math.abs(myClock - now) > tolerance() then
  now = math.max(now, myClock)
  lastStep = now
end
lastStamp = myClock > lastStamp and myClock or lastStamp

-- A reading is a time that the client has heard from this table, and how long ago it heard it, on
-- its monotonic clock. They are in order, and most batches carry none.
local readings = (#ARGV[1] - readingsAt + 1) / 16

local function reading(index)
  return unpacked('>dd', ARGV[1], readingsAt + 16 * (index - 1))
end

-- Whether the readings prove that `duration` has passed since the table's clock showed `start`.
-- The first reading after the start is proof by itself. The last one before it is sharper, if the
-- clock has not stepped since. Whoever set the start would have noticed that from `watchedFrom` on.
local function hasPassed(start, duration, watchedFrom)
  if readings == 0 or start + duration > now then
    return false
  end
  local before, after = 0, readings + 1
  while after - before > 1 do
    local middle = math.floor((before + after) / 2)
    if reading(middle) < start then
      before = middle
    else
      after = middle
    end
  end
  if after <= readings and select(2, reading(after)) > duration then
    return true
  elseif before > 0 then
    local time, age = reading(before)
    return time >= lastStep and time >= watchedFrom and time + age > start + duration
  end
  return false
end

