-- Writes a batch of a reload's rows, but for keys that changed since it began or that an earlier batch wrote.
-- KEYS: index, data keys
-- ARGV: type, generation, batch number, the longest time to live in ms (0 for none), then each key's value
-- Result: {-1} if a newer reload has taken over, or else the positions, from 0, of the repeated keys
--#include index.lua
--#include write.lua
if not raise_floor(KEYS[1], ARGV[2]) then
  return {-1}
end
local generation = tonumber(ARGV[2])
local written = entry(generation, 'r', ARGV[4] == '0' and NEVER or now_millis() + ARGV[4], ARGV[3])
local entries = redis.call('HMGET', KEYS[1], unpack(KEYS, 2))
local fields, size, repeated, at = {}, 0, {}, 5
-- Locals, since this loop is where a preload spends its time.
local keys, kind = KEYS, ARGV[1]
for i = 2, #keys do
  local last, state, _, batch = parse(entries[i - 1])
  if last < generation then
    write_value(keys[i], kind, at)
    fields[size + 1], fields[size + 2], size = keys[i], written, size + 2
  elseif state == 'r' and batch ~= ARGV[3] then
    repeated[#repeated + 1] = i - 2
  end
  at = after_value(at)
end
if size > 0 then
  redis.call('HSET', keys[1], unpack(fields, 1, size))
end
return repeated
