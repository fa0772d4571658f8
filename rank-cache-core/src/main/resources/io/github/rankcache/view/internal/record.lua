-- Applies a batch of views once, then answers the questions that ride with it.
-- KEYS: the guard; a key for each question; then for each shard its state, its pending views, the total of each
--   write, and for each write with a visitor its mark (with once-per) and its estimate (with unique visitors)
-- ARGV: writer, sequence, once-per in ms or 0, a mark's TTL in ms, 1 for unique visitors,
--   microseconds since the batch was first sent or 0, when the last batch that SQL has was claimed,
--   the number of questions; for each its kind and id; then for each shard the number of writes, and for each write
--   its id, its visitor or '', and its views or (with a visitor and once-per) their times
-- Result: {a 0 or 1 for each time, views given up, an answer for each question...}
--#include state.lua
--#include ../../internal/write/replay-guard.lua
local once_per, mark_ttl, unique = tonumber(ARGV[3]), ARGV[4], ARGV[5] == '1'
local age, last_claim, questions = tonumber(ARGV[6]), tonumber(ARGV[7]), tonumber(ARGV[8])
local k, a = 1 + questions, 8 + 2 * questions
local verdicts, given_up = {}, 0

local function count_visits(mark, times)
  if not string.find(times, ' ', 1, true) and redis.call('SET', mark, times, 'NX', 'PX', mark_ttl) then
    verdicts[#verdicts + 1] = '1'
    return 1
  end
  local last, views = redis.call('GET', mark), 0
  for time in string.gmatch(times, '%S+') do
    local counts = not last or time - last >= once_per
    if counts then
      last, views = time, views + 1
    end
    verdicts[#verdicts + 1] = counts and '1' or '0'
  end
  if views > 0 then
    redis.call('SET', mark, last, 'PX', mark_ttl)
  end
  return views
end

-- Since the batch was first sent, views went to SQL and Redis lost the guard. These may have been among them.
local function may_be_in_sql(state)
  if age == 0 then
    return false
  end
  local first_sent = now_micros() - age
  return last_claim > first_sent and tonumber(open_state(state).epoch) > first_sent
end

local function write_shard()
  local state, pending, totals, writes = KEYS[k + 1], KEYS[k + 2], k + 2, tonumber(ARGV[a + 1])
  k, a = totals + writes, a + 1
  local cached = redis.call('MGET', unpack(KEYS, totals + 1, k))
  local in_doubt, added = may_be_in_sql(state), 0
  for i = 1, writes do
    local id, visitor, views = ARGV[a + 1], ARGV[a + 2], ARGV[a + 3]
    a = a + 3
    if visitor ~= '' and once_per > 0 then
      k = k + 1
      views = count_visits(KEYS[k], views)
    end
    if visitor ~= '' and unique then
      k = k + 1
      -- Only beside a view, whose sync removes the estimate if the id has no row.
      if views ~= 0 and not in_doubt then
        redis.call('PFADD', KEYS[k], visitor)
      end
    end
    if in_doubt then
      given_up = given_up + views
    elseif views ~= 0 then
      redis.call('HINCRBY', pending, id, views)
      added = added + views
      if cached[i] == NO_ROW then
        redis.call('DEL', KEYS[totals + i])
      elseif cached[i] then
        redis.call('INCRBY', KEYS[totals + i], views)
      end
    end
  end
  if added > 0 and redis.call('HINCRBY', state, 'unsynced', added) == added then
    open_state(state)
    redis.call('HSET', state, 'since', whole(now_micros()))
  end
end

local memo = ''
if a < #ARGV then
  local first
  first, memo = first_delivery(KEYS[1], ARGV[1], ARGV[2])
  if first then
    while a < #ARGV do
      write_shard()
    end
    memo = table.concat(verdicts)
    if memo ~= '' then
      keep_memo(KEYS[1], ARGV[1], memo)
    end
  end
end

local result = {memo, given_up}
for i = 1, questions do
  local kind, key = ARGV[7 + 2 * i], KEYS[1 + i]
  if kind == 'TOTAL' then
    local total = redis.call('GET', key)
    result[2 + i] = total == NO_ROW and 0 or total
  elseif kind == 'PENDING' then
    result[2 + i] = redis.call('HGET', key, ARGV[8 + 2 * i]) or 0
  else
    result[2 + i] = redis.call('PFCOUNT', key)
  end
end
return result
