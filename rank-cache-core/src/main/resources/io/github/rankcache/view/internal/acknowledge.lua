-- Ends a claim that the store has taken, and forgets the ids that have no row.
-- KEYS: state, claimed, before, then the keys of those ids
-- ARGV: the claim's token
-- Result: {1}, or {0} if the claim is no longer open
--#include state.lua
local state = open_state(KEYS[1])
if state.claim ~= ARGV[1] then
  return {0}
end
end_claim(KEYS[1], state, KEYS[2], KEYS[3])
redis.call('HSET', KEYS[1], 'last', state.claim)
if state.claim_ends_scan == '1' and redis.call('HEXISTS', KEYS[1], 'since') == 1 then
  redis.call('HSET', KEYS[1], 'since', state.claimed_at)
end
for from = 4, #KEYS, 2000 do
  redis.call('UNLINK', unpack(KEYS, from, math.min(from + 1999, #KEYS)))
end
return {1}
