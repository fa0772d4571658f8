-- Links a shard to its row in rankcache_sync, giving up the views that SQL may already have.
-- KEYS: state, pending, claimed, before
-- ARGV: the shard's position before the row was read; the row's epoch, sequence number, token and claim time
-- Result: {how it stood, or MOVED if the row may be out of date; views given up}
--#include state.lua
local state = open_state(KEYS[1])
if state.position ~= ARGV[1] then
  return {'MOVED', 0}
end
local stood = standing(state, ARGV[2], ARGV[3], ARGV[4])
if stood == 'LINKED' or stood == 'COMMITTED' then
  return {stood, 0}
end

local given_up = 0
if stood ~= 'NEW' and state.claim then
  given_up = state.claim_views
  end_claim(KEYS[1], state, KEYS[3], KEYS[4])
end
if stood == 'REDIS_BEHIND' then
  -- Views that all arrived after SQL's last batch was claimed cannot have been in it.
  if not state.since or state.since - ARGV[5] <= 0 then
    given_up = state.unsynced or 0
    redis.call('UNLINK', KEYS[2])
    redis.call('HDEL', KEYS[1], 'unsynced', 'since')
  end
  redis.call('HSET', KEYS[1], 'epoch', whole(math.max(now_micros(), ARGV[2] + 1)), 'seq', 0)
end
redis.call('HSET', KEYS[1], 'last', ARGV[4])
return {stood, given_up}
