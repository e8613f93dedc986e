-- Who sends this batch, and what it knows. batch.lua describes the arguments.
local verb, me, batchNumber, mailRead, witnessed, myReign, isBeat, wantsEcho, myInbox =
  unpacked('>c1c8ddddBBs', ARGV[1])

-- Sentinel can elect a deposed primary again, which never knew that it had been replaced.
sameHistory = sameHistory and (myReign <= reign or reign < 0)
reign = sameHistory and math.max(reign, myReign) or myReign

-- Time runs out for others only up to the last moment at which this node was known to be the
-- primary. A deposed one would expire members who have moved on to its successor.
local horizon = (witnessed < 0 or witnessed > now) and now or witnessed
