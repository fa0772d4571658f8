-- Unlinks what a scope no longer needs, and the scope itself once it holds nothing.
-- KEYS: layout, scopes, state; three keys per lasting window (all, decay); keys to unlink
-- ARGV: version, scope, expected rev, when its next bucket expires (+inf for none), number of lasting windows,
--   (id, when it is overdue) each, state fields to delete
-- Result: {'ok'}, or {'stale'} if the layout or the scope's list of keys has changed
--#include scope.lua
local scopes, state, scope = next_key(), next_key(), next_arg()
if (redis.call('HGET', state, 'rev') or '') ~= next_arg() then
  return {'stale'}
end
local expiry = next_arg()
local dues = expiry ~= '+inf' and {expiry} or {}
for _ = 1, next_number() do
  local keys, id, overdue = next_window_keys(), next_arg(), next_arg()
  if redis.call('EXISTS', keys.a, keys.b) > 0 then
    dues[#dues + 1] = overdue
  else
    redis.call('UNLINK', keys.todo)
    redis.call('HDEL', state, 'w:' .. id, 'n:' .. id)
  end
end
if key_at < #KEYS then
  redis.call('UNLINK', unpack(KEYS, key_at + 1))
end

redis.call('ZREM', scopes, scope)
if #dues == 0 then
  redis.call('UNLINK', state)
  return {'ok'}
end
if arg_at < #ARGV then
  redis.call('HDEL', state, unpack(ARGV, arg_at + 1))
end
for _, due in ipairs(dues) do
  redis.call('ZADD', scopes, 'LT', due, scope)
end
touch(state)
return {'ok'}
