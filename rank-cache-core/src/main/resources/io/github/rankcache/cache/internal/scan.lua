-- Takes one step through an index or a hash of drafts, and lists the data keys from before a generation.
-- KEYS: the hash
-- ARGV: cursor, generation, the number of keys known to be of that generation
-- Result: the next cursor, then data keys
--#include index.lua
if redis.call('HLEN', KEYS[1]) - redis.call('HEXISTS', KEYS[1], FLOOR) == tonumber(ARGV[3]) then
  return {'0'}
end
local generation = tonumber(ARGV[2])
local step = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 500)
local result, found = {step[1]}, step[2]
for i = 1, #found, 2 do
  if found[i] ~= FLOOR and tonumber(string.match(found[i + 1], '%d+')) < generation then
    result[#result + 1] = found[i]
  end
end
return result
