-- Links a shard to its row in rankcache_sync, giving up the amounts that SQL may already have.
-- KEYS: see sync-keys.lua
-- ARGV: the shard's position before the row was read; the row's epoch, sequence number, token and claim time
-- Result: {the LedgerMatch, and if amounts were given up, their sum}
--#include sync-keys.lua
--#include days.lua
--#include recent.lua

local position, row_epoch, row_seq, row_token, row_claim_time = unpack(ARGV)

local state = open_state(keys.state)
if state.position ~= position then
  return {'MOVED'}
end
local match = match_ledger(state, keys.skipped, row_epoch, row_seq, row_token)
if match == 'LINKED' or match == 'COMMITTED' then
  return {match}
end

-- Gives up all amounts but those of the batches that came after a time, and returns their sum.
local function keep_only_after(micros)
  local batches = recent_after(keys.recent, micros)
  redis.call('UNLINK', keys.pending)
  end_claim(state)
  reduce_backlog(0)
  local kept, since = 0, math.huge
  for _, batch in ipairs(batches) do
    for id, amount in pairs(batch.amounts) do
      if batch.resets then
        kept = kept - (redis.call('HGET', keys.pending, id) or 0)
        redis.call('HDEL', keys.pending, id)
        redis.call('HSET', keys.days, id, RESET)
      end
      redis.call('HINCRBY', keys.pending, id, amount)
      if batch.time then
        redis.call('HSET', keys.days, id, add_to_note(redis.call('HGET', keys.days, id), batch.time, amount))
      end
      kept = kept + amount
    end
    since = math.min(since, batch.sent)
    add_recent(keys.recent, batch)
  end
  if #batches > 0 then
    redis.call('HSET', keys.state, 'unsynced', whole(kept), 'since', whole(since))
  end
  return state.unsynced and whole(state.unsynced - kept)
end

local given_up
if match == 'SQL_BEHIND' then
  if state.claim then
    given_up = state.claim_views
    end_claim(state)
    reduce_backlog(given_up)
  end
else
  -- What was first sent after SQL's last batch was claimed cannot be in SQL. Nor can what was first sent to a new Redis,
  -- whatever the old one's clock said.
  local behind = match == 'REDIS_BEHIND'
  local in_sql_until = behind and tonumber(row_claim_time) or math.min(row_claim_time, state.epoch - 1)
  local has_older = state.since and state.since - in_sql_until <= 0
  if has_older or (behind and not state.since) then
    given_up = keep_only_after(in_sql_until)
  end
  if behind or has_older then
    redis.call('HSET', keys.state, 'epoch', whole(math.max(now_micros(), row_epoch + 1)), 'seq', 0)
  end
  redis.call('HSET', keys.state, 'in_sql_until', whole(math.min(in_sql_until, now_micros())))
end
redis.call('HSET', keys.state, 'last', row_token)
return {match, given_up}
