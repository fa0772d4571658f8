-- Keeps the totals that a ViewStore had before a claim was first handed to it. Only the first call counts.
-- KEYS: see sync-keys.lua
-- ARGV: the claim's token, id, total, id, total...
-- Result: {1}, or {0} if the claim is no longer open
--#include sync-keys.lua
local token, totals = ARGV[1], {}
for i = 2, #ARGV do
  totals[i - 1] = ARGV[i]
end

local state = open_state(keys.state)
if state.claim ~= token then
  return {0}
end
if not state.claim_has_before then
  call_sliced('HSET', keys.before, totals)
  redis.call('HSET', keys.state, 'claim_has_before', 1)
end
return {1}
