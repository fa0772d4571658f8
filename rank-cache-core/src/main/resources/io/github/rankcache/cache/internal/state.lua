-- Reads a cache's state, after setting any fields that are given.
-- KEYS: state
-- ARGV: field, value, field, value
-- Result: field, value, field, value
if #ARGV > 0 then
  redis.call('HSET', KEYS[1], unpack(ARGV))
end
return redis.call('HGETALL', KEYS[1])
