-- Writes a batch of a reload's rows. It skips keys that changed since the reload began, or that an earlier batch wrote.
-- This is where a preload spends its time, so the index is read and written once for the whole batch.
-- KEYS: index, data keys
-- ARGV: type, generation, batch number, the longest time to live in ms (0 for none),
--       a JSON array of times to live, which the keys take in turn, then each key's value
-- Result: {-1} if a newer reload has taken over, or else the positions, from 0, of the repeated keys
--#include ../keys/index.lua
--#include ../keys/write.lua
local index, keys = KEYS[1], {unpack(KEYS, 2)}
local kind, generation, batch, longest_ttl = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local ttls, values = cjson.decode(ARGV[5]), {unpack(ARGV, 6)}

if not raise_floor(index, generation) then
  return {-1}
end
local current, ttl_count = tonumber(generation), #ttls
local written = entry(current, 'r', expiry_of(longest_ttl, now_millis()), batch)
local entries = redis.call('HMGET', index, unpack(keys))
-- Most keys of a batch have the same entry, so each different one is parsed once.
local generation_of = {[false] = 0}
local fields, size, repeated = {}, 0, {}
for i = 1, #keys do
  local key, found = keys[i], entries[i]
  local last = generation_of[found]
  if not last then
    last = parse(found)
    generation_of[found] = last
  end
  if last < current then
    write_value(key, kind, values[i], ttls[i % ttl_count + 1])
    fields[size + 1], fields[size + 2], size = key, written, size + 2
  else
    local _, state, _, written_by = parse(found)
    if state == 'r' and written_by ~= batch then
      repeated[#repeated + 1] = i - 1
    end
  end
end
if size > 0 then
  redis.call('HSET', index, unpack(fields, 1, size))
end
return repeated
