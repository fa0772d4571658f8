-- Decides which visits count under once-per, and moves their marks. VisitorMarks.java explains where marks are kept.
-- keys: the size of the visits' own slice and of its neighbour; each visit's single key; then each visit's hash in the
--   own slice and in the neighbour
-- args: once-per in ms, a mark's TTL in ms, the most marks of a slice; then each visit's field, and its times with spaces
--   between them

local function later_of(time, other)
  return (not time or (other and other - time > 0)) and other or time
end

-- Returns the first time that is a whole period after the last counted view, if any.
local function first_that_counts(times, last, once_per)
  for time in string.gmatch(times, '%S+') do
    if not last or time - last >= once_per then
      return time
    end
  end
end

-- Returns, for each visit, whether it counts.
local function judge_visits(count, keys, args)
  local call, own_size, once_per, ttl = redis.call, keys[1], tonumber(args[1]), args[2]
  local found = call('MGET', unpack(keys, 1, 2 + count))
  local room, has_neighbour = args[3] - (found[1] or 0), found[2]
  local verdicts, singles_written, added, hash_written = {}, {}, 0, false
  for i = 1, count do
    local single, own, neighbour = keys[2 + i], keys[1 + count + 2 * i], keys[2 + count + 2 * i]
    local field, times = args[2 + 2 * i], args[3 + 2 * i]
    local last = later_of(singles_written[single] or found[2 + i], has_neighbour and call('HGET', neighbour, field))
    local in_hash = call('HGET', own, field)
    local time = first_that_counts(times, later_of(last, in_hash), once_per)
    if time and (in_hash or added < room) then
      added, hash_written = added + call('HSET', own, field, time), true
      call('PEXPIRE', own, ttl)
    elseif time then
      singles_written[single] = time
      call('SET', single, time, 'PX', ttl)
    end
    verdicts[i] = time ~= nil
  end
  if hash_written then
    -- The size outlasts every hash of its slice, so a slice without one need not be searched.
    call('INCRBY', own_size, added)
    call('PEXPIRE', own_size, ttl)
  end
  return verdicts
end
