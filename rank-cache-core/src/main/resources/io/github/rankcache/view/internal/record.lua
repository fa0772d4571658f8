-- Applies a batch of views once, then answers the questions that ride with it.
-- KEYS: the guard; the totals, of the ids written (in their order) and then of those only asked for; a key for each
--   other question; per shard: its state, its pending views; per id: a mark for each visitor (with once-per), and its
--   estimate (with unique visitors, if it has any)
-- ARGV: writer, sequence, once-per in ms or 0, a mark's TTL in ms, 1 for unique visitors,
--   microseconds since the batch was first sent or 0, when the last batch that SQL has was claimed,
--   number of totals, number of questions; per question: its total's number, or its kind and id;
--   per shard: number of ids; per id: the id, its views that all count, number of visitors;
--   per visitor: the times of its views (with once-per), its hash (with unique visitors)
-- Result: {a 0 or 1 for each time, views given up, an answer for each question...}
--#include state.lua
--#include ../../internal/write/replay-guard.lua
local once_per, mark_ttl, unique = tonumber(ARGV[3]), ARGV[4], ARGV[5] == '1'
local age, last_claim = tonumber(ARGV[6]), tonumber(ARGV[7])
local k, a = 1 + ARGV[8], 9
local totals, written = k > 1 and redis.call('MGET', unpack(KEYS, 2, k)) or {}, 0
local verdicts, given_up = {}, 0

local questions = {}
for i = 1, tonumber(ARGV[9]) do
  questions[i] = tonumber(ARGV[a + 1])
  if questions[i] then
    a = a + 1
  else
    questions[i] = {kind = ARGV[a + 1], id = ARGV[a + 2], key = KEYS[k + 1]}
    k, a = k + 1, a + 2
  end
end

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

-- Takes the visitors of one id, and returns how many of their views count beside those that all do.
local function take_visitors(count, in_doubt)
  local views, hashes = 0, {}
  for _ = 1, count do
    local counted
    if once_per > 0 then
      k, a = k + 1, a + 1
      counted = count_visits(KEYS[k], ARGV[a])
      views = views + counted
    end
    if unique then
      a = a + 1
      -- Only beside a view, whose sync removes the estimate if the id has no row.
      hashes[#hashes + 1] = counted ~= 0 and not in_doubt and ARGV[a] or nil
    end
  end
  if unique then
    k = k + 1
    if #hashes > 0 then
      redis.call('PFADD', KEYS[k], unpack(hashes))
    end
  end
  return views
end

local function write_shard()
  local state, pending, ids = KEYS[k + 1], KEYS[k + 2], tonumber(ARGV[a + 1])
  k, a = k + 2, a + 1
  local in_doubt, added = may_be_in_sql(state), 0
  for _ = 1, ids do
    -- Views stay text where they can: Redis takes longer to format a number than to add it.
    local id, views, visitors = ARGV[a + 1], ARGV[a + 2], ARGV[a + 3]
    a, written = a + 3, written + 1
    if visitors ~= '0' then
      views = whole(views + take_visitors(tonumber(visitors), in_doubt))
    end
    if in_doubt then
      given_up = given_up + views
    elseif views ~= '0' then
      redis.call('HINCRBY', pending, id, views)
      added = added + views
      if totals[written] == NO_ROW then
        redis.call('DEL', KEYS[1 + written])
        totals[written] = false
      elseif totals[written] then
        local total = redis.call('INCRBY', KEYS[1 + written], views)
        -- A Lua number holds 53 bits.
        totals[written] = math.abs(total) < 2 ^ 53 and total or redis.call('GET', KEYS[1 + written])
      end
    end
  end
  if added > 0 and redis.call('HINCRBY', state, 'unsynced', whole(added)) == added then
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
for i, question in ipairs(questions) do
  if type(question) == 'number' then
    result[2 + i] = totals[question] == NO_ROW and 0 or totals[question]
  elseif question.kind == 'PENDING' then
    result[2 + i] = redis.call('HGET', question.key, question.id) or 0
  else
    result[2 + i] = redis.call('PFCOUNT', question.key)
  end
end
return result
