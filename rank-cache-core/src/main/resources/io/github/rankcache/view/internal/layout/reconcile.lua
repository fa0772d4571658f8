-- Links a shard to its row in rankcache_sync, giving up the amounts that SQL may already have.
-- KEYS: see sync-keys.lua
-- ARGV: the shard's position before the row was read; the row's epoch, sequence number, token and claim time
-- Result: {the LedgerMatch, and if amounts were given up, their sum}
--#include sync-keys.lua

local position, row_epoch, row_seq, row_token, row_claim_time = unpack(ARGV)

local state = open_state(keys.state)
if state.position ~= position then
  return {'MOVED'}
end
local match = match_ledger(state, keys.skipped, row_epoch, row_seq, row_token)
if match == 'LINKED' or match == 'COMMITTED' then
  return {match}
end

local given_up
if match == 'SQL_BEHIND' and state.claim then
  given_up = state.claim_views
  end_claim(state)
  reduce_backlog(given_up)
elseif match == 'REDIS_BEHIND' then
  -- Amounts that all arrived after SQL's last batch was claimed cannot have been in it.
  if not state.since or state.since - row_claim_time <= 0 then
    given_up = state.unsynced
    redis.call('UNLINK', keys.pending)
    end_claim(state)
    reduce_backlog(given_up)
  end
  redis.call('HSET', keys.state, 'epoch', whole(math.max(now_micros(), row_epoch + 1)), 'seq', 0)
end
redis.call('HSET', keys.state, 'last', row_token)
return {match, given_up}
