-- A shard's state hash, whose fields Keys.java explains.
--#include ../../internal/redis/time.lua
local FORMAT = '1'
local NO_ROW = '-'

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

-- Says how the shard stands to its row in rankcache_sync.
local function standing(state, row_epoch, row_seq, row_batch)
  if row_batch == state.last then
    return 'LINKED'
  elseif row_batch == state.claim then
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

-- Forgets the claim, and moves on to the next sequence number.
local function end_claim(key, state, claimed, before)
  redis.call('UNLINK', claimed, before)
  redis.call('HDEL', key, 'claim', 'claim_views', 'claimed_at', 'claim_ends_scan', 'claim_has_before')
  redis.call('HINCRBY', key, 'seq', 1)
  if redis.call('HINCRBY', key, 'unsynced', whole(0 - state.claim_views)) <= 0 then
    redis.call('HDEL', key, 'unsynced', 'since')
  end
end

-- Runs a command on all the values, in slices that unpack can take.
local function call_sliced(command, key, values, first)
  for from = first, #values, 2000 do
    redis.call(command, key, unpack(values, from, math.min(from + 1999, #values)))
  end
end
