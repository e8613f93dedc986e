-- What every batch begins and ends with: its session is renewed, whatever the sender can prove to
-- be over ends, and after the operations, everything is written and answered.

local OPERATION = '>c1c8I4I4dd' -- kind, request, capacity, weight, limit, stamp or downgraded
local REPLY = '>c1c8dddddddddBBBBBBBB'

do -- Renews this session, and throws away the notifications that it has read.
  local value, highest, read, watchedFrom = myRecord()
  if not value then
    return 'u'
  elseif verb == 'p' then
    saveHeader()
    commit()
    return 'k'
  elseif batchNumber <= highest then
    return 's'
  end
  local unreadAt = SESSION_SIZE + #myChannel + 1
  put('c' .. me, pack('>ddddB', now, batchNumber, notificationsRead, watchedFrom, hasEntries)
    .. (notificationsRead == read and sub(value, 34)
      or sub(value, 34, unreadAt - 1) .. sub(value, unreadAt + notificationsRead - read)))
end

-- A confirmed sender has had this node confirmed as the primary, where there is anyone to ask.
if recoveryStart == NEVER and isConfirmed == 1 then
  recoveryStart = now
elseif recoveryStart > 0 and hasPassed(recoveryStart, longestLease, NEVER) then
  recoveryStart, round = 0, round + 1
end
shardsSettled = recoveryStart == 0 and 1 or shardsSettled

-- A sender whose readings are younger than any time to live could expire nobody. One that has sent
-- none only finds out whether anyone is still due.
if now > nextExpiry
  and (readings == 0 and isHeartbeat == 1
    or readings > 0 and select(2, reading(1)) > 0.9 * shortestLease)
then
  expireSessions()
end
if now > nextLimit and isHeartbeat == 1 then
  nextLimit, round = NEVER, round + 1
end

local mustSweep = sweeps > 0 and isHeartbeat == 1
local answers, answered = {}, 0

local function finish()
  saveHeader()
  commitAndPublish()
  if wantsEcho == 1 then
    redis.pcall('PUBLISH', myChannel, '')
  end

  local recoveryLeft = 0
  if recoveryStart > 0 then
    recoveryLeft = math.max(1, math.min(recoveryStart, now) + longestLease - now)
  end
  local unread = sub(values['c' .. me] or '', SESSION_SIZE + #myChannel + 1)
  return pack(REPLY, 'k', me, batchNumber, epoch, now, wall > mostPlausible and now or wall,
    round, longestLease,
    math.min(shortestLease, longestLease), recoveryLeft, notificationsRead + #unread, shards, cause,
    shardsSettled,
    sweeps, hasHadReplica, now > nextExpiry and 1 or 0,
    (recoveryLeft == 1 or now > nextLimit) and 1 or 0, knewLastSession)
    .. unread .. table.concat(answers)
end

