-- The header, and the table's clock.
--
-- That clock is Redis's wall clock, except that it never goes back. While the wall clock is behind,
-- it runs on from where it was, a thousandth slower, so that the two meet again.

local HEADER = '>ddddddddddddBBBBBBBBc16sss'

local epoch = 0 -- the first stamp of this history. Sessions and locks from before it are void
local now, wall = 0, 0 -- the table's clock, and the wall clock
local lastStep = 0 -- when the table's clock was last seen to step
local lastStamp = 0
local longestLease, shortestLease = 0, 0 -- of any session. The longest is the length of a recovery
local recoveryStart = 0 -- 0 if there is no recovery; NEVER until its clock has started
local nextExpiry = NEVER -- no session is due to expire earlier
local nextLimit = NEVER -- no hold with waiters behind it reaches its limit earlier
local round = 0 -- rises whenever waiters should ask again
local configEpoch = -1 -- Sentinel's count of failovers, or -1
local hasHadReplica, mostReplicas = 0, 0 -- ever, and in this history
local cause = 0 -- why this history began: no table, another server, an old copy, an earlier format
local recoveredAt = 0 -- a stamp from the end of the recovery, above all that its clients had seen
local vouchers = 0 -- clients that have returned in this recovery with their lease unbroken
local rosterStamp, rosterHash, hasNewcomers = 0, '0000000000000000', 0
local idsUnstoredAt = 0 -- when a client left that may have drawn from a counter and not stored it yet
local shards, shardsSettled, sweeps, cursor, runId, replId = 0, 0, 0, '0', '', ''

if values.format == FORMAT then
  epoch, lastStep, longestLease, shortestLease, recoveryStart, nextExpiry,
    nextLimit, round, configEpoch, recoveredAt, rosterStamp, idsUnstoredAt, shards, shardsSettled,
    sweeps, hasHadReplica, mostReplicas, cause, vouchers, hasNewcomers, rosterHash, cursor, runId,
    replId = unpacked(HEADER, values.header)
  now, wall, lastStamp = unpacked('>ddd', values.clock)
elseif values.format then -- Format 1. The first join starts a new history, in the present format.
  local _
  _, lastStamp, longestLease, recoveryStart, _, _, round, configEpoch, shards, _, _, runId, replId =
    unpacked('>ddddddddBBsss', values.header)
  now, shardsSettled = lastStamp, 1
end

-- Call it once. A wall clock past `mostPlausible` is left alone, since there would be no way back.
local function advanceClock(mostPlausible)
  local time, before = call('TIME'), wall
  wall = time[1] * 1000000 + time[2]
  local elapsed = wall - before
  -- Clients speak every third of a lease, so a longer gap may be the wall clock being put right.
  local stepped = elapsed < 0
    or (now > before or wall > mostPlausible) and elapsed > longestLease / 2
  now = math.max(now + 1, wall <= mostPlausible and wall or 0,
    stepped and 0 or now + elapsed - math.ceil(elapsed / 1000))
  lastStep = stepped and now or lastStep
end

-- How far a client's idea of the clock may be off before that counts as a step.
local function tolerance()
  return math.min(shortestLease / 40, 250000)
end

-- Stamps follow the clock, so they keep rising after Redis has lost everything.
local function newStamp()
  lastStamp = now > lastStamp and now or lastStamp + 1
  return lastStamp
end


-- What a client has to have heard from this script before quick.lua will serve it.
local function terms()
  return pack('>dddddB', epoch, round, lastStep, configEpoch, longestLease, hasHadReplica)
end

local termsBefore = terms()
local termsStamp = values.clock and unpacked('>d', values.clock, 33) or 0

-- The arguments are the lines of INFO that quick.lua has to find.
local function saveHeader(role, replIdLine, runIdLine)
  termsStamp = terms() == termsBefore and termsStamp or newStamp()
  local isCalm = recoveryStart + sweeps + hasNewcomers == 0
  put('clock', pack(CLOCK, now, wall, lastStamp, isCalm and math.min(nextExpiry, nextLimit) or 0,
    termsStamp, rosterStamp, epoch, tolerance(), ARGV[#ARGV], role, replIdLine, runIdLine))
  put('header', pack(HEADER, epoch, lastStep, longestLease, shortestLease, recoveryStart, nextExpiry,
    nextLimit, round, configEpoch, recoveredAt, rosterStamp, idsUnstoredAt, shards, shardsSettled,
    sweeps, hasHadReplica, mostReplicas, cause, vouchers, hasNewcomers, rosterHash, cursor, runId,
    replId))
end
