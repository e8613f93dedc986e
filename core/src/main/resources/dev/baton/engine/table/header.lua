-- The header: the table's clock, and which history of which server the table belongs to.

local HEADER = '>ddddddddBBsss'

local time = call('TIME')
local now = time[1] * 1000000 + time[2]

local epoch = 0 -- names this history; a stamp from its start
local lastStamp = 0
local longestLease = 0 -- of any member, and so the length of a recovery
local recoveryStart = 0 -- 0 if there is no recovery; NEVER until its clock has started
local nextRollCall = NEVER -- no member's deadline is earlier
local nextAlarm = NEVER -- no hold with waiters behind it expires earlier
local round = 0 -- rises whenever waiters should ask again
local reign = -1 -- Sentinel's count of failovers, or -1
local shards, sweeps, cursor, runId, replId = 0, 0, '0', '', ''

if values.header then
  epoch, lastStamp, longestLease, recoveryStart, nextRollCall, nextAlarm, round, reign,
    shards, sweeps, cursor, runId, replId = unpacked(HEADER, values.header)
end

local function saveHeader()
  put('header', pack(HEADER, epoch, lastStamp, longestLease, recoveryStart, nextRollCall,
    nextAlarm, round, reign, shards, sweeps, cursor, runId, replId))
end

-- Stamps follow the clock, so they keep rising after Redis has lost everything.
local function newStamp()
  lastStamp = now > lastStamp and now or lastStamp + 1
  return lastStamp
end

-- Whether this server has seen every write that was ever made to the table.
local sameHistory
do
  -- A move can be abandoned and the table made anew elsewhere. So what a node wrote while it was
  -- only importing the slot is a history of its own.
  local importing, readByClient = string.match(ARGV[#ARGV], '^(>?)(.*)')
  readByClient = readByClient ~= '' and readByClient
  local replication = readByClient or call('INFO', 'replication')
  local function id(info, name)
    local _, before = string.find(info, name, 1, true)
    return before and sub(info, before + 1, before + 40) or ''
  end
  local current = id(replication, 'master_replid:') .. importing
  sameHistory = current == replId and current ~= importing
  if not sameHistory then
    -- The replication id also changes when a first replica attaches. Only a restart changes the
    -- run id, and only a promotion leaves a former replication id behind.
    local run = id(readByClient or call('INFO', 'server'), 'run_id:')
    if run == '' then
      return redis.error_reply('BATON its INFO has no run_id, so a restart would go unnoticed')
    end
    run = run .. importing
    sameHistory = run == runId and not string.find(id(replication, 'master_replid2:'), '[^0]')
    if not (sameHistory and readByClient) then -- what a client read may be out of date
      runId, replId = run, current
    end
  end
  if not string.find(replication, 'role:master', 1, true) then
    return redis.error_reply('READONLY it is a replica, and Baton needs the primary')
  end
end

