-- Applies a batch of views once, then answers the questions that were sent with it.
-- KEYS: the replay guard; the cached totals, first of the ids written (in their order), then of those only asked for;
--   the rest is taken by the read_ functions, as ARGV is
-- ARGV: writer, sequence, 1 for once-per, 1 for unique visitors, microseconds since the batch was first sent or 0,
--   when the last batch that SQL has was claimed, number of totals; then the questions and the shards, each list after
--   its length; then the visits, as marks.lua says
-- Result: {a 0 or 1 for each time under once-per, views given up, an answer for each question...}
--#include ../layout/state.lua
--#include ../layout/days.lua
--#include ../../../internal/write/replay-guard.lua
--#include marks.lua
local guard, writer, sequence = KEYS[1], ARGV[1], ARGV[2]
local once_per, unique = ARGV[3] == '1', ARGV[4] == '1'
local age, last_claim, total_count = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local total_keys = {unpack(KEYS, 2, 1 + total_count)}

local keys_read, args_read = 1 + total_count, 7

local function next_key()
  keys_read = keys_read + 1
  return KEYS[keys_read]
end

local function next_arg()
  args_read = args_read + 1
  return ARGV[args_read]
end

local function read_list(length, read_item)
  local list = {}
  for i = 1, tonumber(length) do
    list[i] = read_item()
  end
  return list
end

-- Either the number of a cached total, or a kind, an id and the key to look in.
local function read_question()
  local first = next_arg()
  return tonumber(first) or {kind = first, id = next_arg(), key = next_key()}
end

-- Views stay text where they can: Redis takes longer to format a number than to add it.
local function read_id()
  local item = {id = ARGV[args_read + 1], views = ARGV[args_read + 2], visits = ARGV[args_read + 3]}
  args_read = args_read + 3
  if unique and item.visits ~= '0' then
    item.visitors, item.estimate = read_list(item.visits, next_arg), next_key()
  end
  return item
end

-- With a daily table, a shard comes once for each day on which it has views.
local function read_shard()
  local state, pending = KEYS[keys_read + 1], KEYS[keys_read + 2]
  local day, id_count = ARGV[args_read + 1], ARGV[args_read + 2]
  keys_read, args_read = keys_read + 2, args_read + 2
  local days = day ~= '' and next_key()
  return {state = state, pending = pending, day = day, days = days, items = read_list(id_count, read_id)}
end

local questions = read_list(next_arg(), read_question)
local shards = read_list(next_arg(), read_shard)
local marks = read_marks(keys_read, args_read)

local totals = total_count > 0 and redis.call('MGET', unpack(total_keys)) or {}
local verdicts, visits_read, given_up, ids_written = {}, 0, 0, 0

-- A number of views as text, in a fraction of the time that whole() takes.
local function text_of(views)
  return views == 1 and '1' or string.format('%d', views)
end

-- Returns the views of an id that count, and adds their visitors to its estimate. A visitor is added only together
-- with a view, because the sync of that view removes the estimate if the id has no row.
local function count_visits(item, in_doubt)
  local views, hashes = tonumber(item.views), item.visitors and not in_doubt and {}
  for i = 1, tonumber(item.visits) do
    local verdict = once_per and verdicts[visits_read + i]
    local counted = verdict == '1' or (verdict and string.find(verdict, '1', 1, true))
    views = counted and views + 1 or views
    if hashes and (counted or not once_per) then
      hashes[#hashes + 1] = item.visitors[i]
    end
  end
  visits_read = visits_read + item.visits
  for from = 1, hashes and #hashes or 0, 2000 do
    redis.call('PFADD', item.estimate, unpack(hashes, from, math.min(from + 1999, #hashes)))
  end
  return text_of(views)
end

-- True for a retry whose first attempt may be in SQL: since that attempt, a sync ran and Redis lost the guard.
local function may_be_in_sql(state)
  if age == 0 then
    return false
  end
  local first_sent = now_micros() - age
  return last_claim > first_sent and tonumber(open_state(state).epoch) > first_sent
end

local function add_to_cached_total(number, views)
  local key = total_keys[number]
  if totals[number] == NO_ROW then
    redis.call('DEL', key)
    totals[number] = false
  else
    local total = redis.call('INCRBY', key, views)
    -- A Lua number holds 53 bits.
    totals[number] = math.abs(total) < 2 ^ 53 and total or redis.call('GET', key)
  end
end

-- Notes the day of new views. If they are the id's only pending ones, any earlier note is out of date.
local function note_day(shard, id, views, pending)
  local day = shard.day .. ':'
  local note = pending ~= tonumber(views) and redis.call('HGET', shard.days, id)
  if not note then
    note = day .. views
  elseif note == day .. whole(pending - views) then
    note = day .. whole(pending)
  else
    note = combine_notes(note, day .. views)
  end
  redis.call('HSET', shard.days, id, note)
end

local function write_shard(shard)
  local in_doubt, added = may_be_in_sql(shard.state), 0
  for _, item in ipairs(shard.items) do
    local views = item.visits ~= '0' and count_visits(item, in_doubt) or item.views
    ids_written = ids_written + 1
    if in_doubt then
      given_up = given_up + views
    elseif views ~= '0' then
      local pending = redis.call('HINCRBY', shard.pending, item.id, views)
      if shard.days then
        note_day(shard, item.id, views, pending)
      end
      added = added + views
      if totals[ids_written] then
        add_to_cached_total(ids_written, views)
      end
    end
  end
  local unsynced = added > 0 and redis.call('HINCRBY', shard.state, 'unsynced', text_of(added)) or -1
  if unsynced == added then
    open_state(shard.state)
    redis.call('HSETNX', shard.state, 'since', whole(now_micros()))
  end
  if unsynced >= MANY_FIELDS and unsynced - added < MANY_FIELDS then
    stop_packing(shard.pending)
    if shard.days then
      stop_packing(shard.days)
    end
  end
end

local function answer(question)
  if type(question) == 'number' then
    return totals[question] == NO_ROW and 0 or totals[question]
  elseif question.kind == 'PENDING' then
    return redis.call('HGET', question.key, question.id) or 0
  end
  return redis.call('PFCOUNT', question.key)
end

local first, memo = first_delivery(guard, writer, sequence)
if first then
  verdicts = judge_visits(marks)
  for _, shard in ipairs(shards) do
    write_shard(shard)
  end
  memo = table.concat(verdicts)
  if memo ~= '' then
    keep_memo(guard, writer, memo)
  end
end

local result = {memo, given_up}
for i, question in ipairs(questions) do
  result[2 + i] = answer(question)
end
return result
