-- Ends a claim that the store has taken: gives back the ids that it skipped, and forgets those that have no row.
-- It does nothing if the claim is no longer open.
-- KEYS: see sync-keys.lua; then the cached totals and visitor estimates of the ids with no row
-- ARGV: the token that the ledger has for the claim, 1 if no amount that is older than the claim still waits
-- Result: {}
--#include sync-keys.lua
--#include days.lua

local token, was_oldest = ARGV[1], ARGV[2] == '1'

local state = open_state(keys.state)
if not names_claim(state, keys.skipped, token) then
  return {}
end

local skipped, prefix = {}, token .. ':'
for _, field in ipairs(redis.call('HKEYS', keys.skipped)) do
  if string.sub(field, 1, #prefix) == prefix then
    skipped[#skipped + 1] = string.sub(field, #prefix + 1)
  end
end
local amounts, notes = get_fields(keys.claimed, skipped), get_fields(keys.claimed_days, skipped)
check_hashes(keys.pending, keys.days)

-- This deletes first, which lets the script run on a Redis that is out of memory.
end_claim(state)
redis.call('HSET', keys.state, 'last', token)
if was_oldest then
  redis.call('HSET', keys.state, 'since', state.claimed_at)
end

local taken = state.claim_views
for i, id in ipairs(skipped) do
  local later = redis.call('HGET', keys.days, id)
  if not is_reset(later) then
    redis.call('HINCRBY', keys.pending, id, amounts[i])
    taken = taken - amounts[i]
    local note = notes[i]
    if note then
      for time, amount in string.gmatch(later or '', '(%S+):(%S+)') do
        note = add_to_note(note, time, amount)
      end
      redis.call('HSET', keys.days, id, note)
    end
  end
end
reduce_backlog(taken)

for from = SYNC_KEYS + 1, #KEYS, 2000 do
  redis.call('UNLINK', unpack(KEYS, from, math.min(from + 1999, #KEYS)))
end
return {}
