-- Keeps the totals that a ViewStore had before a claim was first handed to it. Only the first call counts.
-- KEYS: state, before
-- ARGV: the claim's token, id, total, id, total...
-- Result: {1}, or {0} if the claim is no longer open
--#include state.lua
local state = open_state(KEYS[1])
if state.claim ~= ARGV[1] then
  return {0}
end
if not state.claim_has_before then
  call_sliced('HSET', KEYS[2], ARGV, 2)
  redis.call('HSET', KEYS[1], 'claim_has_before', 1)
end
return {1}
