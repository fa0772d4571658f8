-- Unlinks what a scope no longer needs, and the scope itself once it holds nothing.
-- KEYS: the common ones, scopes, state, and those that the arguments point to
-- Arguments: scope, rev (as the caller read it), nextExpiry (of a bucket; '+inf' for none)
--   lasting: the windows that have no buckets (all, decay), each with id, windowKeys and overdue
--   firstOldKey: this key and all after it are unlinked
-- List: the fields of the state to delete
-- Result: {'ok'}, or {'stale'} if the layout or the scope's list of keys has changed
--#include ../layout/common.lua
local scopes, state, scope = KEYS[4], KEYS[5], args.scope
local old_keys, old_fields = {unpack(KEYS, args.firstOldKey)}, {unpack(ARGV, 3)}

if (redis.call('HGET', state, 'rev') or '') ~= args.rev then
  return {'stale'}
end
local dues = args.nextExpiry ~= '+inf' and {args.nextExpiry} or {}
for _, window in ipairs(args.lasting) do
  local keys, id = window_keys(window.windowKeys), window.id
  if redis.call('EXISTS', keys.a.ranked, keys.b.ranked, keys.a.side, keys.b.side) > 0 then
    dues[#dues + 1] = window.overdue
  else
    redis.call('UNLINK', keys.todo)
    redis.call('HDEL', state, 'w:' .. id, 'n:' .. id, 'h:' .. id)
  end
end
if #old_keys > 0 then
  redis.call('UNLINK', unpack(old_keys))
end

redis.call('ZREM', scopes, scope)
if #dues == 0 then
  redis.call('UNLINK', state)
  return {'ok'}
end
if #old_fields > 0 then
  redis.call('HDEL', state, unpack(old_fields))
end
for _, due in ipairs(dues) do
  redis.call('ZADD', scopes, 'LT', due, scope)
end
bump_rev(state)
return {'ok'}
