-- Lists a page of a hash's fields, such as the ids that have a pending amount.
-- KEYS: the hash
-- ARGV: HSCAN cursor, page size
-- Result: {next cursor, id, id...}
local page = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', ARGV[2])
local result, fields = {page[1]}, page[2]
for i = 1, #fields / 2 do
  result[1 + i] = fields[2 * i - 1]
end
return result
