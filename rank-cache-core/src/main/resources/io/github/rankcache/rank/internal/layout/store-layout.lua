-- Replaces a board's layout, unless it has changed.
-- KEYS: layout, follow, notes, check-notes, erased (which format 2 had)
-- ARGV: JSON of expectedVersion ('' for none), version, format, layout, owner, sameGeneration (whether the latest one stays)
-- Result: {'ok'} or {'stale'}
local layout, args = KEYS[1], cjson.decode(ARGV[1])
local version, format, newest, owner = unpack(redis.call('HMGET', layout, 'version', 'format', 'newest', 'owner'))
if (version or '') ~= args.expectedVersion then
  return {'stale'}
end
if format and format ~= args.format then
  redis.call('HDEL', layout, 'side-keys', 'newest', 'hidden-read')
  redis.call('UNLINK', KEYS[5])
  if newest then
    redis.call('HSET', layout, 'added', 1)
  end
end
-- Deleting first lets a Redis that is out of memory migrate a board, and retire a generation.
redis.call('HDEL', layout, 'disputed')
redis.call('HSET', layout, 'version', args.version, 'layout', args.layout, 'format', args.format, 'owner', args.owner)
if version and (owner ~= args.owner or format ~= args.format) then
  -- The stored points may have been added without roll-up, or removed in another way. See erase.lua.
  redis.call('HSET', layout, 'partial', 1)
end
if not args.sameGeneration then
  redis.call('UNLINK', KEYS[2], KEYS[3], KEYS[4])
end
return {'ok'}
