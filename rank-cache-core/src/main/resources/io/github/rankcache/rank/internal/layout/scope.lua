-- Lists a scope's windows and buckets in its state before they are written. GenerationCall.java gives the arguments:
--   generation: mode, ties, scopesKey, windows, buckets (by name), scopes
--   window: id, kind, unit, head (its slot if it starts now), from, overdue, keptFrom (of its buckets), halfLife
--   bucket: unit, from, to, expiry
--   scope: name, prefix (of its notes), stateKey, windowKeys (in the order of the windows), bucketKeys (by name)

local function list_changed(generation, scope, sweep_at)
  redis.call('ZADD', KEYS[generation.scopesKey], 'LT', sweep_at, scope.name)
  bump_rev(KEYS[scope.stateKey])
end

-- Returns each window's keys, and its current and coming slot if it has them.
local function open_windows(generation, scope)
  local state, fields, open = KEYS[scope.stateKey], {'rev'}, {}
  for w, window in ipairs(generation.windows) do
    fields[2 * w], fields[2 * w + 1] = 'w:' .. window.id, 'n:' .. window.id
  end
  local stored = redis.call('HMGET', state, unpack(fields))
  for w, window in ipairs(generation.windows) do
    local keys = window_keys(scope.windowKeys[w])
    local current, coming = parse_slot(stored[2 * w]), parse_slot(stored[2 * w + 1])
    -- After a very long pause every score has faded, and the weights of new points would overflow.
    if current and window.kind == 'decay' and window.from - current.from > 500 * window.halfLife then
      unlink_window(keys)
      redis.call('HDEL', state, 'n:' .. window.id)
      current, coming = nil, nil
    end
    -- A window starts empty here, unless older buckets may belong in it: then its first read builds it.
    if not current and (not stored[1] or window.kind ~= 'buckets') then
      current = parse_slot(window.head)
      redis.call('HSET', state, 'w:' .. window.id, window.head)
      mark_hides_applied(state, window.id)
      list_changed(generation, scope, window.overdue)
    end
    open[w] = {keys = keys, current = current, coming = coming}
  end
  return open
end

local function open_bucket(generation, scope, name)
  if redis.call('HSETNX', KEYS[scope.stateKey], 'b:' .. name, '') == 1 then
    list_changed(generation, scope, generation.buckets[name].expiry)
  end
  return KEYS[scope.bucketKeys[name]]
end

-- A build finds its ids by scanning, and would miss those that have just left a key. Takes lists of such ids.
local function tell_builds(open, emptied)
  for _, window in ipairs(open) do
    if window.coming and window.coming.progress ~= 'ready' then
      for _, ids in ipairs(emptied) do
        redis.call('SADD', window.keys.todo, unpack(ids))
      end
    end
  end
end
