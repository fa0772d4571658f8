-- Takes fields out of a hash, and deletes the keys that they stood for, if any are given.
-- KEYS: the hash, then keys to delete
-- ARGV: fields
-- Result: {}
if #KEYS > 1 then
  redis.call('UNLINK', unpack(KEYS, 2))
end
redis.call('HDEL', KEYS[1], unpack(ARGV))
return {}
