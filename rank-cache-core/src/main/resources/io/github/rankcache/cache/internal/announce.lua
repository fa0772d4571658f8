-- Notes the slots in which a cache is about to write, so that a reload knows where to look for keys that are gone.
-- KEYS: state, slots
-- ARGV: slots
-- Result: {the generation of the latest reload, that of the latest complete one}
for _, slot in ipairs(ARGV) do
  if redis.call('GETBIT', KEYS[2], slot) == 0 then
    redis.call('SETBIT', KEYS[2], slot, 1)
  end
end
local state = redis.call('HMGET', KEYS[1], 'generation', 'complete')
return {state[1] or '0', state[2] or '0'}
