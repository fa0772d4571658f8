-- Records a reload as complete, unless another has begun or Redis has lost the state.
-- KEYS: state
-- ARGV: generation, then field, value, field, value
-- Result: {1} or {0}
if redis.call('HGET', KEYS[1], 'generation') ~= ARGV[1] then
  return {0}
end
redis.call('HSET', KEYS[1], 'complete', unpack(ARGV))
return {1}
