-- Leaves a reload's generation on one master of a Cluster, by which to tell later that the master still has its data.
-- KEYS: mark
-- ARGV: generation
-- Result: {}
if tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(ARGV[1]) then
  redis.call('SET', KEYS[1], ARGV[1])
end
return {}
