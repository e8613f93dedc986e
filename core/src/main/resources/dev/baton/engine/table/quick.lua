-- The common batch: it takes locks that are free, and drops those that nobody awaits. Redis builds
-- every function of a script anew for each call, so this one has none, and leaves everything unusual
-- to batch.lua. That records in the field 'clock' what has to be true for this script to be enough.
--
-- Its arguments are those of batch.lua, with no readings, and with these verbs:
--   'b' a batch
--   'd' only drops. A drop is safe in any history and at any time, so nothing is checked or renewed
--   'w' a waiter's poll, which changes nothing
--
-- Reply  'x' if the batch has to go to batch.lua. Otherwise 'q', the batch number, the table's time
--        or 0, the stamp of its first grant, and how many operations it has done. If the next is a
--        try that a confirmed holder refuses, that holder's stamp and label follow.
--
-- Whatever else it leaves undone, it makes the drops that it can, so that none is a round trip late.

local verb, me, batchNumber, lastAnswered, _, myClock, _, _, myRosterStamp, myTerms, isHeartbeat,
  wantsEcho, _, hasEntries, _, channelAt = unpacked(REQUEST, ARGV[1])

local count, myField = (#ARGV - 2) / 2, 'c' .. me
local fields = { ARGV[2], ARGV[4] }
for i = 3, count do
  fields[i] = ARGV[2 * i]
end
local found, before
if verb == 'd' then
  found, before = redis.pcall('HMGET', KEY, 'format', unpack(fields, 1, count)), 1
else
  found, before = redis.pcall('HMGET', KEY, 'format', 'clock', myField, unpack(fields, 1, count)), 3
end
if found[1] ~= FORMAT then
  return 'x'
end

local isCalm, now, stamp, epoch, clock, session = true, 0, 0, 0, found[2], found[3]
if verb ~= 'd' then
  local last, lastWall, calmUntil, terms, rosterStamp, tolerance, lastArgument, role, replId, runId
  last, lastWall, stamp, calmUntil, terms, rosterStamp, epoch, tolerance, lastArgument, role, replId,
    runId = unpacked(CLOCK, clock)
  isCalm = terms == myTerms and myClock <= calmUntil
    and (isHeartbeat == 0 or myRosterStamp >= rosterStamp)
    and session and sub(session, SESSION_SIZE) == sub(ARGV[1], channelAt) -- and nothing unread
  if verb == 'w' then
    return isCalm and pack('>c1dddI2', 'q', batchNumber, 0, 0, 0) or 'x'
  elseif isCalm then
    local time, highest = call('TIME'), unpacked('>d', session, 9)
    now = time[1] * 1000000 + time[2]
    isCalm = highest >= lastAnswered and highest < batchNumber and lastArgument == ARGV[#ARGV]
      and last <= lastWall and now > last and now <= calmUntil
      and now <= myClock + tolerance and now >= myClock - tolerance
  end
  if isCalm and role ~= '' then -- Otherwise the client reads INFO, and the last argument has it.
    local info, find = call('INFO', 'replication'), string.find
    isCalm = find(info, role, 1, true) and find(info, replId, 1, true)
      and (runId == '' or find(call('INFO', 'server'), runId, 1, true))
  end
  stamp = stamp < myClock and myClock or stamp
  stamp = stamp < now and now - 1 or stamp
end

local firstStamp, done, refusal = stamp + 1, isCalm and 0 or -1, ''
local deletes, d, writes, w, latest = { '' }, 0, { false, false }, 0, count > 1 and {}
for i = 1, count do
  local field, value, isNext = fields[i], found[before + i], done == i - 1
  local kind, request, capacity, weight, limit = unpacked(OPERATION, ARGV[2 * i + 1])
  if latest and latest[field] ~= nil then
    value = latest[field]
  end
  if not value then
    if kind ~= 'd' and isNext then
      stamp, value = stamp + 1, pack(SOLE_HOLDER, epoch, capacity, weight, 0, me, weight, request,
        weight, stamp + 1, now, limit, NO_REQUEST)
      writes[w + 1], writes[w + 2], w = field, value, w + 2
    end
    done = isNext and i or done
  elseif #value == SOLE_HOLDER_SIZE or #value == SOLE_HOLDER_SIZE + 8 then
    local itsEpoch, _, _, _, holder, _, itsRequest, _, since, _, itsLimit, older =
      unpacked(SOLE_HOLDER, value)
    local isMine = holder == me and itsRequest == request
    if kind == 'd' and older == NO_REQUEST then
      if isMine then
        d, value = d + 1, false
        deletes[d] = field
      end
      done = isNext and i or done
    elseif kind == 't' and isNext and not isMine and itsEpoch == epoch and itsLimit == math.huge
      and #value > SOLE_HOLDER_SIZE and unpacked('>d', value, SOLE_HOLDER_SIZE + 1) == CONFIRMED then
      local label = call('HGET', KEY, 'n' .. holder)
      refusal = label and pack('>d', since) .. label or ''
    end
  end
  if latest then
    latest[field] = value
  end
end

-- A full Redis lets a script run on if its first write is a delete, even of nothing.
call('HDEL', KEY, unpack(deletes))
if not isCalm then
  return 'x'
elseif verb == 'b' then
  call('HSET', KEY, 'clock', pack('>ddd', now, now, stamp) .. sub(clock, 25), myField,
    pack('>ddc16B', now, batchNumber, sub(session, 17, 32), hasEntries) .. sub(session, 34),
    unpack(writes, 1, w))
  if wantsEcho == 1 then
    redis.pcall('PUBLISH', sub(ARGV[1], channelAt, -2), '')
  end
end
return pack('>c1dddI2', 'q', batchNumber, now, firstStamp, done) .. refusal
