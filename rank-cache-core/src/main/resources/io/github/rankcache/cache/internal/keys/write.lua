-- Functions that write values. A value is one argument: the text of a string, or else a JSON array of the fields and
-- values of a hash, or of the elements of a list or set.
local ADD = {hash = 'HSET', list = 'RPUSH', set = 'SADD'}
local call = redis.call

local function decode_value(kind, argument)
  return kind == 'string' and argument or cjson.decode(argument)
end

-- Replaces a key with a decoded value, whatever its type is now. The time to live is in ms, and 0 for none.
local function write_value(key, kind, value, ttl)
  if kind == 'string' then
    return ttl == '0' and call('SET', key, value) or call('SET', key, value, 'PX', ttl)
  end
  call('UNLINK', key)
  for from = 1, #value, 1000 do
    call(ADD[kind], key, unpack(value, from, math.min(from + 999, #value)))
  end
  if ttl ~= '0' then
    call('PEXPIRE', key, ttl)
  end
end
