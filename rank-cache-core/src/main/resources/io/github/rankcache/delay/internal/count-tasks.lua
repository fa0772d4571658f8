-- Measures a queue.
-- KEYS: see queue.lua
-- Result: {waiting, running, dead, milliseconds until the first waiting task is due}
--#include queue.lua
return counts()
