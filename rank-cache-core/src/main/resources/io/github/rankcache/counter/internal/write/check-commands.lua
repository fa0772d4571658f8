-- Tries commands on a key of another type, which shows whether the user may run them, and changes nothing.
-- KEYS: a shard's state
-- ARGV: commands that take a key and one argument
-- Result: {the first that is forbidden}, or {}
--#include ../layout/state.lua
open_state(KEYS[1])
for _, command in ipairs(ARGV) do
  local text = redis.pcall(command, KEYS[1], KEYS[1]).err
  if string.find(text, "can't run") or string.find(text, 'permissions to run') or string.find(text, 'Unknown') then
    return {command}
  end
end
return {}
