-- Applies a batch of resets once. Each drops what its id has pending, and leaves the sync a note to clear the rest.
-- KEYS: the first eight of record.lua; then each id's cached total and visitor estimate
-- ARGV: the writer, the sequence number, 1 if the counter syncs, 1 if it has a ledger; the ids
-- Result: {}
--#include ../layout/state.lua
--#include ../layout/recent.lua
--#include ../../../internal/write/replay-guard.lua
local guard, state, pending, days, own_state, own_pending, recent = unpack(KEYS, 1, 7)
local syncs, has_ledger = ARGV[3] == '1', ARGV[4] == '1'

if not first_delivery(guard, ARGV[1], ARGV[2]) then
  return {}
end

local function drop(from_state, from_pending, id)
  open_state(from_state)
  redis.call('HINCRBY', from_state, 'unsynced', whole(0 - (redis.call('HGET', from_pending, id) or 0)))
  redis.call('HDEL', from_pending, id)
end

local now, amounts = whole(now_micros()), {}
redis.call('UNLINK', unpack(KEYS, 9))
for _, id in ipairs({unpack(ARGV, 5)}) do
  drop(own_state, own_pending, id)
  if syncs then
    drop(state, pending, id)
    redis.call('HSET', pending, id, 0)
    redis.call('HSET', days, id, RESET)
    redis.call('HSETNX', state, 'since', now)
    amounts[id] = '0'
  end
end
if has_ledger then
  add_recent(recent, {sent = now, resets = true, amounts = amounts})
end
return {}
