-- A recovery ends after a lease, or as soon as everyone who could hold a lock has returned.
-- docs/design.md, "Ending a recovery early", has the argument.

local function clearRecovery()
  vouchers = 0
  put('awaited', false) -- members that are on the roster of someone who has returned
  put('back', false) -- the ids of the clients that have returned
  put('merged', false) -- the versions of their rosters
end

local function endRecovery()
  clearRecovery()
  recoveryStart, recoveredAt, round = 0, newStamp(), round + 1
  broadcasts[#broadcasts + 1] = ''
end

-- Awaits the members from this position on, unless they are back.
local function await(members, from)
  local awaited, back, seen = get('awaited') or '', get('back') or '', {}
  local all = { awaited }
  for at = from, #members, MEMBER_SIZE do
    local client = sub(members, at, at + CLIENT_ID_SIZE - 1)
    if not (seen[client] or indexOf(back, client, CLIENT_ID_SIZE)
      or indexOf(awaited, client, MEMBER_SIZE)) then
      seen[client], all[#all + 1] = true, sub(members, at, at + MEMBER_SIZE - 1)
    end
  end
  put('awaited', #all + #awaited > 1 and table.concat(all))
end

-- A client has claimed back all that it holds. It vouches if it was admitted and its lease has not
-- run out. Returns false if it has left out its roster, and that is not known here.
local function acceptReturn(details)
  local client, version, vouches, hasMembers, membersAt = unpacked('>c16c24BB', details)
  local merged = get('merged') or ''
  if not indexOf(merged, version, VERSION_SIZE) then
    if hasMembers == 0 then
      return false
    end
    await(details, membersAt)
    put('merged', merged .. version)
  end
  local awaited = without(get('awaited') or '', client, MEMBER_SIZE)
  vouchers = math.min(vouchers + vouches, 255)
  put('awaited', awaited)
  put('back', without(get('back') or '', client, CLIENT_ID_SIZE) .. client)
  if vouchers > 0 and awaited == '' then
    endRecovery()
  end
  return true
end

-- A newcomer is admitted once an admitted client has a roster with it, or when none is left.
-- Returns whether the sender is admitted.
local function admitNewcomers()
  local waiting, all = newcomers(), get('clients')
  if recoveryStart > 0 then
    return not indexOf(waiting, me, 8)
  elseif #waiting == #all then
    setNewcomers('')
    return true
  elseif not indexOf(waiting, me, 8) then
    local at = 1
    while at < #waiting and unpacked('>d', waiting, at) < myRosterStamp do
      at = at + 8
    end
    setNewcomers(sub(waiting, at))
    return true
  end
  -- Each of its batches asks the next eight, since some may be dead.
  local count = #all / 8
  for i = 1, math.min(8, count) do
    local at = 8 * ((8 * (batchNumber % 2 ^ 32) + i) % count) + 1
    if not indexOf(waiting, sub(all, at, at + 7), 8) then
      prompt(sub(all, at, at + 7))
    end
  end
  return false
end
