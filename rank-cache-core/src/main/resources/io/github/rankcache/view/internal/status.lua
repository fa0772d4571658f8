-- Says where a shard stands.
-- KEYS: state
-- Result: {position, unsynced views, microseconds that the oldest has waited}
--#include state.lua
local state = open_state(KEYS[1])
return {state.position, state.unsynced or 0, state.since and math.max(0, now_micros() - state.since) or 0}
