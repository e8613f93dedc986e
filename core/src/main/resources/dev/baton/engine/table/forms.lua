-- The forms of what the table's scripts read and write. docs/stored-format.md explains the fields.
-- Numbers cross every boundary as packed doubles, because Lua prints only 14 digits.

local call, pack, unpacked, sub = redis.call, struct.pack, struct.unpack, string.sub
local KEY, FORMAT, NO_REQUEST = KEYS[1], '2', '\0\0\0\0\0\0\0\0'

local REQUEST = '>c1c8ddddddddBBBBB' -- ARGV[1], as far as its channel: see batch.lua
local OPERATION = '>c1c8I4I4dd' -- kind, request, capacity, weight, limit, stamp or downgraded

-- The table's time, the wall clock then, the last stamp. Then what quick.lua may assume: until when
-- nothing is due, the stamp of the terms, the roster's stamp, the epoch, how far a sender's clock may
-- be off, the last argument, and the lines of INFO with the role, the replication id and the run id.
local CLOCK = '>ddddddddssss'

-- renewed, highest batch, notifications read, since when it would have noticed a step of the clock,
-- whether it may have entries; then what never changes: time to live, lease, the oldest and newest
-- format that it speaks, channel; then the unread notifications
local SESSION, SESSION_SIZE = '>ddddBddBBs', 52

-- A lock with one holder and no waiter, in the form that holders.lua gives it. It may be followed by
-- the time at which that holder was asked whether it still holds, or by CONFIRMED once it has said so.
local SOLE_HOLDER, SOLE_HOLDER_SIZE, CONFIRMED = '>dI4I4I4c8I4c8I4dddc8', 76, -1
