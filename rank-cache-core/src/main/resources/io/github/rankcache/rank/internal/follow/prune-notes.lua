-- Forgets the entries of some notes that no check needs any more.
-- KEYS: the common ones, follow, notes
-- Arguments: second (before which none is needed, unless the board is being followed)
-- List: fields
-- Result: {'ok'} or {'stale'}
--#include ../layout/common.lua
--#include ../layout/notes.lua
local from, fields = tonumber(redis.call('HGET', KEYS[4], 'from') or args.second), {unpack(ARGV, 3)}
local notes = redis.call('HMGET', KEYS[5], unpack(fields))
for i = 1, #fields do
  notes[i] = without_entries_before(notes[i] or '', from)
end
store_notes(KEYS[5], fields, notes)
return {'ok'}
