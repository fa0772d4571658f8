-- Replaces a board's layout, unless it has changed or an event has been written past the cutoff of a generation that begins here.
-- KEYS: layout, erased
-- ARGV: JSON of
--   expectedVersion ('' for none), version, format, layout
--   cutoff: that of the generation that begins here, or 0
--   newestSeen: the time of the newest event that the caller knows of
--   sameRebuild: whether a rebuild that has begun goes on
-- Result: {'ok'} or {'stale'}
local layout, erased, args = KEYS[1], KEYS[2], cjson.decode(ARGV[1])

local stored = redis.call('HMGET', layout, 'version', 'newest', 'format')
local newest = tonumber(stored[2] or 0)
local past_cutoff = args.cutoff > 0 and newest >= args.cutoff
if (stored[1] or '') ~= args.expectedVersion or (past_cutoff and newest > args.newestSeen) then
  return {'stale'}
end
if stored[3] and stored[3] ~= args.format then
  -- Format 2 had this field. Deleting first also lets the migration run on a Redis that is out of memory.
  redis.call('HDEL', layout, 'side-keys')
end
redis.call('HSET', layout, 'version', args.version, 'layout', args.layout, 'format', args.format)
if not args.sameRebuild then
  redis.call('UNLINK', erased)
end
if past_cutoff then
  redis.call('HSET', layout, 'newest', args.cutoff - 1)
end
return {'ok'}
