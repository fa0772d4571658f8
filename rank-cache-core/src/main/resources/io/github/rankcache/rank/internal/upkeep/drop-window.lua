-- Deletes a window of a scope, which is then built anew, or only the span that is to follow it.
-- KEYS: the common ones, state, the window's five
-- Arguments: window (its id), current ("<slot> <from> <to>" as the caller read it, or ''), and at most one of
--   onlyNext
--   replacement, the span to begin in its place
-- Result: {'ok'}, also if the window has changed meanwhile and is left alone, or {'stale'}
--#include ../layout/common.lua
local state, keys, id = KEYS[4], window_keys(5), args.window
local current, coming = unpack(redis.call('HMGET', state, 'w:' .. id, 'n:' .. id))
if (current or '') ~= args.current or not (current or coming) then
  return {'ok'}
end
if not args.onlyNext then
  unlink_window(keys)
  redis.call('HDEL', state, 'w:' .. id, 'n:' .. id, 'h:' .. id)
elseif coming then
  local slot = keys[parse_slot(coming).slot]
  redis.call('UNLINK', slot.ranked, slot.side, keys.todo)
  redis.call('HDEL', state, 'n:' .. id)
else
  return {'ok'}
end
if args.replacement then
  redis.call('HSET', state, 'n:' .. id, args.replacement .. ' 1 0')
  mark_hides_applied(state, id)
end
bump_rev(state)
return {'ok'}
