-- The shared frontier. One call runs a list of operations atomically, and answers the last.
--
-- urls     URL -> its record while open; then SETTLED, REDIRECTED, or GATE if with a cookie
-- queue    every queued URL, and q:HOST each host's. A member is the id and then the URL, and
--          its score the negated priority, so that Redis's order is the frontier's
-- ready    the first member of each host that is free; waiting: host -> when it will be
-- leases   URL -> worker; workers: worker -> when it counts as dead
-- Priorities travel as text, because JSON here keeps only 14 digits of a number.

local prefix, worker, lifetime, now = KEYS[1], ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local function call(command, key, ...) return redis.call(command, prefix .. key, ...) end

local URL, PRIORITY, SOURCE, HINT, HOP, FAILURES, ID, STATE = 1, 2, 3, 6, 7, 8, 9, 10
local QUEUED, LEASED, RESTING, SETTLED, REDIRECTED, GATE = 'q', 'l', 'r', 's', 'm', 'g'
local FOR_EVER = 1e18
local clock = tonumber(redis.call('TIME')[1])

if call('EXISTS', 'meta') == 0 then return redis.error_reply('GONE') end
call('ZADD', 'workers', clock + lifetime, worker)

local function host_of(url) return string.match(url, '^[^/]*//([^/]*)') end
local function url_of(member) return string.sub(member, 13) end
local function count(field, by) return call('HINCRBY', 'meta', field, by) end

-- Hosts are read once, and written back with their place in line by `line_up`.
local hosts = {}
local function touch(name)
  if not hosts[name] then
    local stored = call('HGET', 'hosts', name)
    hosts[name] = stored and cjson.decode(stored) or { not_before = '0', width = 1, leases = 0 }
  end
  return hosts[name]
end

local function line_up()
  for name, host in pairs(hosts) do
    if host.entry then call('ZREM', 'ready', host.entry) end
    host.entry = nil
    local head = call('ZRANGE', 'q:' .. name, 0, 0, 'WITHSCORES')
    if head[1] and tonumber(host.not_before) > now then
      call('ZADD', 'waiting', host.not_before, name)
    else
      call('ZREM', 'waiting', name)
      if head[1] and host.leases < host.width then
        call('ZADD', 'ready', head[2], head[1])
        host.entry = head[1]
      end
    end
    call('HSET', 'hosts', name, cjson.encode(host))
  end
  hosts = {}
end

-- Gives the record, if the URL is open, and the state, if it is known.
local function load(url)
  local stored = call('HGET', 'urls', url)
  if not stored or #stored == 1 then return nil, stored end
  local record = cjson.decode(stored)
  return record, record[STATE]
end

local function save(record) call('HSET', 'urls', record[URL], cjson.encode(record)) end

local function enqueue(record)
  local name, member = host_of(record[URL]), record[ID] .. record[URL]
  local score = string.format('%.17g', -tonumber(record[PRIORITY]))
  record[STATE] = QUEUED
  save(record)
  call('ZADD', 'queue', score, member)
  call('ZADD', 'q:' .. name, score, member)
  touch(name)
end

local function end_lease(url, sent, owner)
  if call('HGET', 'leases', url) ~= owner then return nil end
  call('HDEL', 'leases', url)
  local host = touch(host_of(url))
  host.leases = host.leases - 1
  if not sent then count('spent', -1) end
  return (load(url))
end

local function requeue_leases(owner, kept)
  local leases = call('HGETALL', 'leases')
  for index = 1, #leases, 2 do
    if leases[index + 1] == owner and not kept[leases[index]] then
      enqueue(end_lease(leases[index], true, owner))
    end
  end
end

local function catch_up()
  for _, dead in ipairs(call('ZRANGEBYSCORE', 'workers', '-inf', '(' .. clock)) do
    requeue_leases(dead, {})
    call('ZREM', 'workers', dead)
    call('SREM', 'busy', dead)
  end
  for _, url in ipairs(call('ZRANGEBYSCORE', 'resting', '-inf', ARGV[3])) do
    call('ZREM', 'resting', url)
    enqueue((load(url)))
  end
  for _, name in ipairs(call('ZRANGEBYSCORE', 'waiting', '-inf', ARGV[3])) do touch(name) end
  line_up()
end

local function move(url, priority, only_up)
  local record, state = load(url)
  if state ~= QUEUED or record[SOURCE] == 'seed' or record[HOP] ~= cjson.null then return end
  if only_up and tonumber(record[PRIORITY]) >= tonumber(priority) then return end
  record[PRIORITY] = priority
  enqueue(record)
end

local function records_of(members, step)
  local records = {}
  for index = 1, #members, step do
    records[#records + 1] = call('HGET', 'urls', url_of(members[index]))
  end
  return '[' .. table.concat(records, ',') .. ']'
end

local operations = {}

function operations.add(candidates)
  for _, candidate in ipairs(candidates) do
    local record, state = load(candidate[URL])
    if not state then
      candidate[ID] = string.format('%012d', count('last_id', 1))
      enqueue(candidate)
      if candidate[SOURCE] == 'seed' then call('SADD', 'seeds', candidate[URL]) end
    elseif state == QUEUED and tonumber(candidate[PRIORITY]) > tonumber(record[PRIORITY]) then
      record[PRIORITY], record[HINT] = candidate[PRIORITY], candidate[HINT]
      enqueue(record)
    end
  end
end

-- For each URL: null if unknown, its priority if queued, and otherwise its state.
function operations.look_up(urls)
  local found = {}
  for index, url in ipairs(urls) do
    local record, state = load(url)
    found[index] = state == QUEUED and record[PRIORITY] or state or cjson.null
  end
  return cjson.encode(found)
end

function operations.best(most) return records_of(call('ZRANGE', 'queue', 0, most - 1), 1) end

function operations.sweep(cursor, most)
  local scanned = call('ZSCAN', 'queue', cursor, 'COUNT', most)
  return '["' .. scanned[1] .. '",' .. records_of(scanned[2], 2) .. ']'
end

function operations.reprioritise(priorities)
  for url, priority in pairs(priorities) do move(url, priority, false) end
end

function operations.add_family(children)
  local family = count('last_family', 1)
  call('HSET', 'families', family, cjson.encode(children))
  for _, url in ipairs(children) do call('SADD', 'parents:' .. url, family) end
end

function operations.boost_siblings(url, priority, replace)
  local moved = {}
  for _, family in ipairs(call('SMEMBERS', 'parents:' .. url)) do
    if replace or tonumber(call('HGET', 'boosts', family) or 0) < tonumber(priority) then
      call('HSET', 'boosts', family, priority)
      for _, sibling in ipairs(cjson.decode(call('HGET', 'families', family))) do
        if not moved[sibling] then move(sibling, priority, not replace) end
        moved[sibling] = true
      end
    end
  end
end

local function better_one_waits(member, score)
  for _, name in ipairs(call('ZRANGE', 'waiting', 0, -1)) do
    local head = call('ZRANGE', 'q:' .. name, 0, 0, 'WITHSCORES')
    local other = tonumber(head[2])
    if not touch(name).backoff and (other < score or (other == score and head[1] < member)) then
      return true
    end
  end
  return false
end

function operations.lease(floor, strict)
  catch_up()
  local first = call('ZRANGE', 'ready', 0, 0, 'WITHSCORES')
  local member, score = first[1], tonumber(first[2])
  if not member or -score < floor or count('spent', 0) >= count('budget', 0) then return nil end
  if strict and better_one_waits(member, score) then return nil end
  local record = load(url_of(member))
  local name = host_of(record[URL])
  call('ZREM', 'queue', member)
  call('ZREM', 'q:' .. name, member)
  call('HSET', 'leases', record[URL], worker)
  record[STATE] = LEASED
  save(record)
  touch(name).leases = touch(name).leases + 1
  count('spent', 1)
  return cjson.encode(record)
end

function operations.settle(url, sent, state)
  if end_lease(url, sent, worker) then
    call('HSET', 'urls', url, state or SETTLED)
    call('SREM', 'seeds', url)
  end
end

function operations.release(url, sent, retry_at)
  local record = end_lease(url, sent, worker)
  if record and retry_at == cjson.null then
    enqueue(record)
  elseif record then
    record[STATE], record[FAILURES] = RESTING, record[FAILURES] + 1
    save(record)
    call('ZADD', 'resting', retry_at, url)
    call('SREM', 'seeds', url)
  end
end

function operations.redirect(url, target, again)
  operations.settle(url, true, target[HOP][3] and GATE or REDIRECTED)
  local earlier = call('HGET', 'urls', target[URL])
  if earlier == GATE or (again and earlier == REDIRECTED) then call('HDEL', 'urls', target[URL]) end
  operations.add({ target })
  local record, state = load(target[URL])
  if state == QUEUED then
    record[HOP] = target[HOP]
    if target[SOURCE] == 'seed' then
      record[SOURCE] = 'seed'
      call('SADD', 'seeds', record[URL])
    end
    save(record)
  end
  local parents = 'parents:' .. target[URL]
  call('SUNIONSTORE', parents, prefix .. parents, prefix .. 'parents:' .. url)
end

function operations.pace(name, not_before, width, backoff)
  local host = touch(name)
  local held = tonumber(host.not_before)
  -- A worker that has not heard of another's backoff must not cut it short.
  if not (host.backoff and held > now and held < FOR_EVER and held > tonumber(not_before)) then
    host.not_before, host.width, host.backoff = not_before, width, backoff
  end
end

-- When the next wait ends, and whether another worker may free or add a URL before that.
function operations.next_ready()
  catch_up()
  local ends = {}
  for _, key in ipairs({ 'waiting', 'resting' }) do
    ends[#ends + 1] = call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]
  end
  local active = call('ZCARD', 'ready') > 0
    or call('SCARD', 'busy') > call('SISMEMBER', 'busy', worker)
  for _, owner in ipairs(call('HVALS', 'leases')) do active = active or owner ~= worker end
  return cjson.encode({ ends, active })
end

function operations.waiting_hosts()
  local names = {}
  for _, name in ipairs(call('ZRANGEBYSCORE', 'waiting', '(' .. ARGV[3], '+inf')) do
    if touch(name).backoff then names[#names + 1] = name end
  end
  return cjson.encode(names)
end

function operations.open_seeds()
  local open = 0
  for _, url in ipairs(call('SMEMBERS', 'seeds')) do
    if not touch(host_of(url)).backoff then open = open + 1 end
  end
  return tostring(open)
end

-- After a start or a lost connection: leases that this worker does not know of are queued again,
-- and the others are given time to come back.
function operations.rejoin(held)
  local kept = {}
  for _, url in ipairs(held) do kept[url] = true end
  requeue_leases(worker, kept)
  for _, other in ipairs(call('ZRANGE', 'workers', 0, -1)) do
    call('ZADD', 'workers', 'GT', clock + lifetime, other)
  end
  for _, name in ipairs(call('ZRANGEBYSCORE', 'waiting', FOR_EVER, '+inf')) do
    touch(name).not_before, touch(name).backoff = '0', false
  end
  for _, url in ipairs(call('ZRANGEBYSCORE', 'resting', FOR_EVER, '+inf')) do
    call('ZADD', 'resting', 0, url)
  end
end

function operations.busy(busy) call(busy and 'SADD' or 'SREM', 'busy', worker) end

function operations.leave()
  requeue_leases(worker, {})
  call('ZREM', 'workers', worker)
  call('SREM', 'busy', worker)
end

local answer
for _, operation in ipairs(cjson.decode(ARGV[4])) do
  answer = operations[operation[1]](unpack(operation, 2))
end
line_up()
local queued = call('ZCARD', 'queue') + call('ZCARD', 'resting')
return string.format(
  '[%s,%d,%d,%d,%d]',
  answer or 'null', queued, call('HLEN', 'leases'), count('spent', 0), count('budget', 0)
)
