-- MGET as a script, which drivers send to the primary wherever they send other reads.
-- KEYS: string keys
-- Result: {each value, or false}
local values = {}
for first = 1, #KEYS, 1000 do
  for i, value in ipairs(redis.call('MGET', unpack(KEYS, first, math.min(first + 999, #KEYS)))) do
    values[first + i - 1] = value
  end
end
return values
