-- Stands where a member's script has request.lua. A visitor has no identity, and expires nobody.
local me, myInbox, lastAnswered, hasPassed

advanceClock(NEVER)

if values.format == '1' and get('clients') ~= '' then
  return redis.error_reply('BATON the key ' .. KEY .. ' has format version 1 and clients that use'
    .. ' it. Inspect it with their version of Baton, or connect a client of this one to migrate it')
end

