-- Notes the slots in which a cache is about to write, so that a reload knows where to look for keys that are gone.
-- KEYS: state, slots
-- ARGV: slots
-- Result: {the generation of the latest reload, that of the latest complete one}
--#include index.lua
for _, slot in ipairs(ARGV) do
  if redis.call('GETBIT', KEYS[2], slot) == 0 then
    redis.call('SETBIT', KEYS[2], slot, 1)
  end
end
local state = redis.call('HMGET', KEYS[1], 'generation', 'complete')
if state[1] then
  return {state[1], state[2] or '0'}
end
-- Redis may have lost the state under a running reload. This is later than that one, and earlier than the next.
local between = string.format('%.0f', now_millis() - 1)
return {between, between}
