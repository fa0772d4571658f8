-- Adds one batch of points to their buckets and to every window that holds them, the one being built included.
-- It also notes those that a check must add to what it reads from a source; FollowState.java explains which.
-- KEYS: the common ones, writers, follow, notes, check-notes, and those that the arguments point to
-- Arguments: now, tolerance (of clocks), generations (see scope.lua), and one of
--     writer and sequence, for a caller's points
--     the same and origin, for points from views
--     revises, for what a source says of the latest seconds
--   generation: also isNoted
--   scope: also groups
--   group, the points that nothing tells apart by time: second, first (a position in ARGV), count
-- List: id, value, ...; with revises: id, its note as the caller read it, the source's value, ... ('' for none)
--   An id appears once in a group.
-- Result: {'ok'} or {'stale'}
--#include ../layout/common.lua
--#include ../layout/scores.lua
--#include ../layout/slots.lua
--#include ../layout/scope.lua
--#include ../layout/notes.lua
--#include ../../../internal/write/replay-guard.lua
local guard, follow, notes_key, check_notes = KEYS[4], KEYS[5], KEYS[6], KEYS[7]

local function note_points(key, entry_key, scope, group, rule, keep_from)
  local notes, fields = read_notes(key, scope, group.ids)
  for i = 1, #fields do
    local note = notes[i] or ''
    if keep_from and note ~= '' and tonumber(string.match(note, '%d+')) < keep_from then
      note = without_entries_before(note, keep_from)
    end
    local first, last, old = find_entry(note, entry_key)
    local value = stored_text(rule, combined(rule, old and rule.parse(old), group.values[i]))
    notes[i] = string.sub(note, 1, first - 1) .. (value and ';' .. entry_key .. '=' .. value or '') .. string.sub(note, last + 1)
  end
  store_notes(key, fields, notes)
end

-- Gives a group its ids and values.
local function read_points(group, rule)
  local ids, values = {}, {}
  for i = 1, group.count do
    local at = group.first + 2 * (i - 1)
    ids[i], values[i] = ARGV[at], rule.parse(ARGV[at + 1])
  end
  group.ids, group.values = ids, values
end

-- Sets notes to what the source says, and gives the group the differences. A note that has changed meanwhile waits for the
-- next time. A best or latest value cannot be taken back here; the next check does that.
local function revise_notes(scope, group, rule)
  local ids = {}
  for i = 1, group.count do
    ids[i] = ARGV[group.first + 3 * (i - 1)]
  end
  local notes, fields = read_notes(notes_key, scope, ids)
  group.ids, group.values = {}, {}
  for i, id in ipairs(ids) do
    local seen, wanted = ARGV[group.first + 3 * i - 2], ARGV[group.first + 3 * i - 1]
    local note = notes[i] or ''
    local first, last, old = find_entry(note, group.second)
    old, seen, wanted = old and rule.parse(old), seen ~= '' and rule.parse(seen), wanted ~= '' and rule.parse(wanted)
    if is_same(rule, old, seen) then
      local text = stored_text(rule, wanted)
      note = string.sub(note, 1, first - 1) .. (text and ';' .. group.second .. '=' .. text or '') .. string.sub(note, last + 1)
      local change = wanted
      if rule.adds and old then
        change = combined(rule, wanted, rule.timed and {score = -old.score, time = 0} or -old)
      end
      if change then
        group.ids[#group.ids + 1], group.values[#group.ids + 1] = id, change
      end
    end
    notes[i] = note
  end
  store_notes(notes_key, fields, notes)
end

-- The groups within a span as one list of distinct ids, each weighed by its age if there is a half-life.
local function gather(groups, rule, from, to, base, half_life)
  if #groups == 1 and not half_life and groups[1].second >= from and groups[1].second < to then
    return groups[1].ids, groups[1].values
  end
  local ids, values, place = {}, {}, {}
  for _, group in ipairs(groups) do
    if group.second >= from and group.second < to then
      local weight = half_life and 2 ^ ((group.second - base) / half_life)
      for i, id in ipairs(group.ids) do
        local at, value = place[id], weight and group.values[i] * weight or group.values[i]
        if at then
          values[at] = rule.combine(values[at], value)
        else
          at = #ids + 1
          place[id], ids[at], values[at] = at, id, value
        end
      end
    end
  end
  return ids, values
end

local function add_to_slot(slot, span, window, rule, groups)
  if window.kind == 'decay' then
    local decay = rule_of('decay', 'shared')
    return merge_into_slot(slot, decay, gather(groups, decay, -math.huge, math.huge, span.from, window.halfLife))
  elseif window.kind == 'all' then
    return merge_into_slot(slot, rule, gather(groups, rule, -math.huge, math.huge))
  end
  -- Points too old for a kept bucket stay out of the window too, since no rollover could subtract them.
  return merge_into_slot(slot, rule, gather(groups, rule, math.max(span.from, window.keptFrom), span.to))
end

local function add_to_scope(generation, rule, scope)
  local open, emptied = open_windows(generation, scope), {}
  for w, window in ipairs(generation.windows) do
    local keys, current, coming = open[w].keys, open[w].current, open[w].coming
    if current then
      emptied[#emptied + 1] = add_to_slot(keys[current.slot], current, window, rule, scope.groups)
    end
    if coming then
      add_to_slot(keys[coming.slot], coming, window, rule, scope.groups)
    end
  end
  for name in pairs(scope.bucketKeys) do
    local bucket = generation.buckets[name]
    emptied[#emptied + 1] = merge(open_bucket(generation, scope, name), true, rule, gather(scope.groups, rule, bucket.from, bucket.to))
  end
  tell_builds(open, emptied)
end

local from, to, check, queried = unpack(redis.call('HMGET', follow, 'from', 'to', 'check', 'queried'))
from, to = tonumber(from), tonumber(to)

local function note(scope, group, rule)
  if args.origin then
    if queried then
      note_points(check_notes, group.second .. '/' .. args.origin .. '/' .. args.sequence, scope, group, rule)
    end
  elseif not from then
    -- A check that begins soon will not read this event.
    if group.second > args.now then
      note_points(notes_key, group.second, scope, group, rule, args.now)
    end
  elseif group.second >= from then
    if check or group.second < to + 2 * args.tolerance then
      note_points(notes_key, group.second, scope, group, rule)
    end
  elseif queried then
    note_points(check_notes, group.second, scope, group, rule)
  end
end

if not args.revises and not first_delivery(guard, args.writer, args.sequence) then
  return {'ok'}
end
if not args.revises and not args.origin then
  redis.call('HSETNX', KEYS[1], 'added', 1)
end
for _, generation in ipairs(args.generations) do
  local rule = rule_of(generation.mode, generation.ties)
  for _, scope in ipairs(generation.scopes) do
    for _, group in ipairs(scope.groups) do
      if not args.revises then
        read_points(group, rule)
        if generation.isNoted then
          note(scope, group, rule)
        end
      elseif from and group.second >= from then
        revise_notes(scope, group, rule)
      else
        group.ids, group.values = {}, {}
      end
    end
    add_to_scope(generation, rule, scope)
  end
end
return {'ok'}
