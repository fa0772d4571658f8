-- Adds the unsynced views to totals just read from the store, and caches the sums.
-- KEYS: state, pending, claimed, before, then the total of each id
-- ARGV: the shard's position before the read, or ''; the epoch, sequence number and token of the row that was read
--   with the totals, or three times ''; then for each id: the id, its stored total or NO_ROW, a TTL in ms or 0
-- Result: {how it stood, position, and for each id two numbers that add up to its count},
--   or {MOVED, position} if a sync has overtaken the read
--#include state.lua
local state = open_state(KEYS[1])
local stood = ARGV[4] ~= '' and standing(state, ARGV[2], ARGV[3], ARGV[4])
if (not stood or stood == 'SQL_BEHIND') and state.position ~= ARGV[1] then
  return {'MOVED', state.position}
end

local function count(key, id, stored, ttl)
  local cached = redis.call('GET', key)
  if cached and cached ~= NO_ROW then
    return cached, 0
  elseif stood == 'REDIS_BEHIND' then
    return stored == NO_ROW and 0 or stored, 0
  elseif stored == NO_ROW then
    if ttl ~= '0' then
      redis.pcall('SET', key, NO_ROW, 'PX', ttl)
    end
    return 0, 0
  end
  local unsynced = tonumber(redis.call('HGET', KEYS[2], id) or 0)
  local claimed = state.claim and stood ~= 'COMMITTED' and redis.call('HGET', KEYS[3], id)
  if claimed then
    stored = redis.call('HGET', KEYS[4], id) or stored
    unsynced = unsynced + claimed
  end
  -- A Redis that is out of memory caches nothing, and still answers.
  if ttl ~= '0' and redis.pcall('SET', key, stored, 'PX', ttl).ok then
    redis.call('INCRBY', key, whole(unsynced))
  end
  return stored, unsynced
end

local result = {stood or 'LINKED', state.position}
for i = 1, #KEYS - 4 do
  result[1 + 2 * i], result[2 + 2 * i] = count(KEYS[4 + i], ARGV[2 + 3 * i], ARGV[3 + 3 * i], ARGV[4 + 3 * i])
end
return result
