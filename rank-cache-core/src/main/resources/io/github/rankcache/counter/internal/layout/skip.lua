-- Keeps a list of ids that a transaction leaves out of the open claim, under a token of its own. It changes no amount.
-- KEYS: see sync-keys.lua
-- ARGV: the claim's token, the list's token, then the ids
-- Result: {}
--#include sync-keys.lua

local claim, token = ARGV[1], ARGV[2]
local fields, values = {token}, {''}
for i = 3, #ARGV do
  fields[i - 1], values[i - 1] = token .. ':' .. ARGV[i], ''
end

if open_state(keys.state).claim == claim then
  -- Deleting first lets the script run on a Redis that is out of memory.
  redis.call('HDEL', keys.skipped, token)
  set_fields(keys.skipped, fields, values)
end
return {}
