-- Adds the unsynced views to totals just read from the store, and caches the sums.
-- KEYS: state, pending, claimed, before, skipped, days, claimed days, then the total of each id
-- ARGV: the shard's position before the read, or ''; the epoch, sequence number and token of the row that was read
--   with the totals, or three times ''; then for each id: the id, its stored total or NO_ROW, a TTL in ms or 0,
--   or "drop" to delete a cached total
-- Result: {the LedgerMatch, position, and for each id two numbers that add up to its count},
--   or {MOVED, position} if a sync has overtaken the read
--#include ../layout/state.lua
local state_key, pending_key, claimed_key, before_key, skipped_key, days_key, claimed_days_key = unpack(KEYS, 1, 7)
local position, row_epoch, row_seq, row_token = unpack(ARGV, 1, 4)
local items = {}
for i = 1, #KEYS - 7 do
  items[i] = {key = KEYS[7 + i], id = ARGV[2 + 3 * i], stored = ARGV[3 + 3 * i], ttl = ARGV[4 + 3 * i]}
end

local state = open_state(state_key)
local match = row_token ~= '' and match_ledger(state, skipped_key, row_epoch, row_seq, row_token)
if (not match or match == 'SQL_BEHIND') and state.position ~= position then
  return {'MOVED', state.position}
end

local function count(key, id, stored, ttl)
  if ttl == 'drop' then
    redis.call('DEL', key)
    ttl = '0'
  end
  local cached = redis.call('GET', key)
  if cached and cached ~= NO_ROW then
    return cached, 0
  elseif match == 'REDIS_BEHIND' then
    return stored == NO_ROW and 0 or stored, 0
  elseif stored == NO_ROW then
    if ttl ~= '0' then
      redis.pcall('SET', key, NO_ROW, 'PX', ttl)
    end
    return 0, 0
  end
  local unsynced = tonumber(redis.call('HGET', pending_key, id) or 0)
  local in_store = match == 'COMMITTED' and redis.call('HEXISTS', skipped_key, row_token .. ':' .. id) == 0
  local claimed = state.claim and not in_store and redis.call('HGET', claimed_key, id)
  if is_reset(redis.call('HGET', days_key, id)) or (claimed and is_reset(redis.call('HGET', claimed_days_key, id))) then
    stored = '0'
  elseif claimed then
    stored = redis.call('HGET', before_key, id) or stored
    unsynced = unsynced + claimed
  end
  -- A Redis that is out of memory caches nothing, and still answers.
  if ttl ~= '0' and redis.pcall('SET', key, stored, 'PX', ttl).ok then
    redis.call('INCRBY', key, whole(unsynced))
  end
  return stored, unsynced
end

local result = {match or 'LINKED', state.position}
for i, item in ipairs(items) do
  result[1 + 2 * i], result[2 + 2 * i] = count(item.key, item.id, item.stored, item.ttl)
end
return result
