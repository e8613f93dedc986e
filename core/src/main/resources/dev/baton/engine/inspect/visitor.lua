-- Stands where a member's script has request.lua. A visitor has no identity, and expires nobody.
local me, horizon = '', 0
