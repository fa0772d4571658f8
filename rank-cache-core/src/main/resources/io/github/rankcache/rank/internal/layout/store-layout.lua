-- Replaces a board's layout, unless it has changed.
-- KEYS: layout, follow, notes, check-notes, erased (which format 2 had)
-- ARGV: JSON of expectedVersion ('' for none), version, format, layout, owner, sameGeneration (whether the latest one stays)
-- Result: {'ok'} or {'stale'}
local layout, args = KEYS[1], cjson.decode(ARGV[1])
local version, format, newest = unpack(redis.call('HMGET', layout, 'version', 'format', 'newest'))
if (version or '') ~= args.expectedVersion then
  return {'stale'}
end
if format and format ~= args.format then
  -- Deleting first also lets the migration run on a Redis that is out of memory.
  redis.call('HDEL', layout, 'side-keys', 'newest', 'hidden-read')
  redis.call('UNLINK', KEYS[5])
  if newest then
    redis.call('HSET', layout, 'added', 1)
  end
end
redis.call('HSET', layout, 'version', args.version, 'layout', args.layout, 'format', args.format, 'owner', args.owner)
redis.call('HDEL', layout, 'disputed')
if not args.sameGeneration then
  redis.call('UNLINK', KEYS[2], KEYS[3], KEYS[4])
end
return {'ok'}
