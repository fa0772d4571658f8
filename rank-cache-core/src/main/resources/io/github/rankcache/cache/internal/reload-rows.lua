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
local fields, repeated, at = {}, {}, 5
for i = 2, #KEYS do
  local last, state, _, batch = parse(entries[i - 1])
  if last < generation then
    write_value(KEYS[i], ARGV[1], at)
    fields[#fields + 1] = KEYS[i]
    fields[#fields + 1] = written
  elseif state == 'r' and batch ~= ARGV[3] then
    repeated[#repeated + 1] = i - 2
  end
  at = after_value(at)
end
if #fields > 0 then
  redis.call('HSET', KEYS[1], unpack(fields))
end
return repeated
