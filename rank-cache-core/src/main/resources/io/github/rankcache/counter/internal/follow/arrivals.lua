-- Reads how much was added to some ids, and how much was taken from them. Without ids, it starts that count again.
-- KEYS: arrivals
-- ARGV: ids
-- Result: for each id, the two amounts
if #ARGV == 0 then
  redis.call('UNLINK', KEYS[1])
end
local result = {}
for i, id in ipairs(ARGV) do
  local added, taken = unpack(redis.call('HMGET', KEYS[1], '+' .. id, '-' .. id))
  result[2 * i - 1], result[2 * i] = added or 0, taken or 0
end
return result
