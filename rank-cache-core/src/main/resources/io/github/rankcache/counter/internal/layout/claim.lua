-- Moves the pending amounts of some ids, and their days, into a new claim. An open claim is returned instead.
-- KEYS: see sync-keys.lua
-- ARGV: a random number, then the ids
-- Result: {} if there is nothing to claim; or {1 if the claim is new, position, epoch, its sequence number, the token
--   before it, its token, its time; then for each id: the id, its amount, its note of days or false}
--#include sync-keys.lua

local random, wanted = ARGV[1], {unpack(ARGV, 2)}

local state = open_state(keys.state)
local is_new = not state.claim
local candidates = is_new and wanted or redis.call('HKEYS', keys.claimed)
local found = get_fields(is_new and keys.pending or keys.claimed, candidates)
local ids, amounts = {}, {}
for i, id in ipairs(candidates) do
  if found[i] then
    local at = #ids + 1
    ids[at], amounts[at] = id, found[i]
  end
end
local notes = get_fields(is_new and keys.days or keys.claimed_days, ids)

if is_new then
  if #ids == 0 then
    return {}
  end
  -- A reset goes alone, so that whoever repeats its claim takes back no points that came after it.
  local after_resets = {}
  for i, id in ipairs(ids) do
    if is_reset(notes[i]) then
      after_resets[id] = {amount = amounts[i], note = string.sub(notes[i], #RESET + 2)}
      amounts[i], notes[i] = '0', RESET
    end
  end
  local sum = 0
  for _, amount in ipairs(amounts) do
    sum = sum + amount
  end
  state.claimed_at = whole(now_micros())
  -- A driver may send this command twice, and no token may ever come twice. A Lua number holds these 52 bits.
  state.claim = whole(1 + tonumber(string.sub(redis.sha1hex(random .. ':' .. state.claimed_at), 1, 13), 16))
  check_hashes(keys.claimed, keys.claimed_days)
  -- Deleting first lets the script run on a Redis that is out of memory.
  call_sliced('HDEL', keys.pending, ids)
  set_fields(keys.claimed, ids, amounts)
  if #notes > 0 then
    call_sliced('HDEL', keys.days, ids)
    set_fields(keys.claimed_days, ids, notes)
  end
  for id, later in pairs(after_resets) do
    redis.call('HSET', keys.pending, id, later.amount)
    if later.note ~= '' then
      redis.call('HSET', keys.days, id, later.note)
    end
  end
  redis.call('HSET', keys.state, 'claim', state.claim, 'claim_views', whole(sum), 'claimed_at', state.claimed_at)
end

local result = {is_new and 1 or 0, state.position, state.epoch, state.seq + 1, state.last, state.claim, state.claimed_at}
for i, id in ipairs(ids) do
  result[5 + 3 * i], result[6 + 3 * i], result[7 + 3 * i] = id, amounts[i], notes[i] or false
end
return result
