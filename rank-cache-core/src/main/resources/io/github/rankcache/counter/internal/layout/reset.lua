-- Replaces what an id has pending with the amount that takes its stored total to 0. That amount has no day and gives no points.
-- KEYS: see sync-keys.lua; then the id's cached total and visitor estimate
-- ARGV: the shard's position before the stored total was read, or '' if there is none; the id; the amount
-- Result: {1}, or {0} if a sync may have changed the stored total meanwhile
--#include sync-keys.lua
local position, id, amount = unpack(ARGV)
local state = open_state(keys.state)
if state.claim or (position ~= '' and state.position ~= position) then
  return {0}
end

local dropped = redis.call('HGET', keys.pending, id) or 0
redis.call('UNLINK', unpack(KEYS, SYNC_KEYS + 1))
redis.call('HDEL', keys.days, id)
if amount == '0' then
  redis.call('HDEL', keys.pending, id)
else
  redis.call('HSET', keys.pending, id, amount)
  redis.call('HSET', keys.days, id, 'reset:' .. amount)
  redis.call('HSETNX', keys.state, 'since', whole(now_micros()))
end
reduce_backlog(dropped - amount)
return {1}
