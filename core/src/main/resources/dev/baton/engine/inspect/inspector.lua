-- Stands where a session's script has request.lua. An inspector has no session, and expires nobody.
local me, myChannel, lastAnswered, hasPassed

advanceClock(NEVER)

if values.format == '1' and get('clients') ~= '' then
  return redis.error_reply('BATON the key ' .. KEY .. ' has format version 1 and clients that use'
    .. ' it. Inspect it with their version of Baton, or connect a client of this one to migrate it')
end

