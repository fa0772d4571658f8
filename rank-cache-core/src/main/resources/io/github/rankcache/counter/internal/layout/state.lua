-- A shard's state hash, whose fields CounterKeys.java explains.
--#include ../../../internal/redis/time.lua
local FORMAT = '1'
local NO_ROW = '-'

-- Begins the note of an id that was reset. Its amount is what came afterwards, and all that is older no longer counts.
local RESET = 'reset:0'
local function is_reset(note)
  return note and string.sub(note, 1, #RESET) == RESET
end

-- Reads the state. A shard that Redis does not have begins a new epoch.
local function open_state(key)
  local fields = redis.call('HGETALL', key)
  local state = {}
  for i = 1, #fields, 2 do
    state[fields[i]] = fields[i + 1]
  end
  if not state.epoch then
    state.format, state.epoch, state.seq, state.last = FORMAT, whole(now_micros()), '0', '0'
    redis.call('HSET', key, 'format', FORMAT, 'epoch', state.epoch, 'seq', 0, 'last', 0)
  end
  if state.format ~= FORMAT then
    error({err = 'ERR ' .. key .. ' has format ' .. state.format .. ', which needs a newer rank-cache'})
  end
  state.position = state.epoch .. ':' .. state.seq .. ':' .. state.last
  return state
end

-- Redis packs a hash of up to 512 fields into a list, which it searches for each field. From this many, that is slow.
local MANY_FIELDS = 64

-- Turns a hash that has fields into a hash table, as any long value does. No id is empty.
local function stop_packing(key)
  redis.call('HSET', key, '', string.rep('-', 65))
  redis.call('HDEL', key, '')
end

-- Tells whether a token stands for the open claim: for all of it, or for all but the ids of one skip list.
local function names_claim(state, skipped_key, token)
  return token == state.claim or (state.claim and redis.call('HEXISTS', skipped_key, token) == 1)
end

-- Compares the shard with its row in rankcache_sync. LedgerMatch.java explains the results.
local function match_ledger(state, skipped_key, row_epoch, row_seq, row_batch)
  if row_batch == state.last then
    return 'LINKED'
  elseif names_claim(state, skipped_key, row_batch) then
    return 'COMMITTED'
  end
  local epochs = state.epoch - row_epoch
  if epochs > 0 and state.seq == '0' and (state.last == '0' or row_epoch ~= '0') then
    return 'NEW'
  elseif epochs > 0 or (epochs == 0 and state.seq - row_seq > 0) then
    return 'SQL_BEHIND'
  end
  return 'REDIS_BEHIND'
end
