-- Reads a number for each id, unless a batch that was sent just before has not been applied yet.
-- KEYS: each id's cached total, pending hash or estimate; then the replay guard of each such batch
-- ARGV: TOTAL, PENDING or VISITORS; the number of ids; each batch's writer and sequence; for PENDING, the ids
-- Result: {each id's number, or false for a total that is not cached}, or {} if a batch is missing
--#include ../layout/state.lua
--#include ../../../internal/write/replay-guard.lua
local kind, id_count = ARGV[1], tonumber(ARGV[2])
local batch_count = #KEYS - id_count

for i = 1, batch_count do
  if (last_delivery(KEYS[id_count + i], ARGV[1 + 2 * i]) or 0) < tonumber(ARGV[2 + 2 * i]) then
    return {}
  end
end

local numbers = kind == 'TOTAL' and redis.call('MGET', unpack(KEYS, 1, id_count)) or {}
for i = 1, id_count do
  if kind == 'PENDING' then
    numbers[i] = redis.call('HGET', KEYS[i], ARGV[2 + 2 * batch_count + i]) or 0
  elseif kind == 'VISITORS' then
    numbers[i] = redis.call('PFCOUNT', KEYS[i])
  elseif numbers[i] == NO_ROW then
    numbers[i] = 0
  end
end
return numbers
