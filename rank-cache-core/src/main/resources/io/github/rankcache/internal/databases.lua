-- Reads the databases of a namespace's running nodes, after changing some entries.
-- KEYS: the hash
-- ARGV: "ask" to have the nodes renew their entries, or else empty; then fields and values, empty to delete one
-- Result: field, value, field, value
local key = KEYS[1]
if ARGV[1] == 'ask' then
  redis.call('HINCRBY', key, 'asked', 1)
end
for i = 2, #ARGV, 2 do
  if ARGV[i + 1] == '' then
    redis.call('HDEL', key, ARGV[i])
  else
    redis.call('HSET', key, ARGV[i], ARGV[i + 1])
  end
end
return redis.call('HGETALL', key)
