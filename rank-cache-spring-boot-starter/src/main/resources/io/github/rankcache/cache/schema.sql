-- Cache definitions, for rankcache.preload-table. Runs on H2, PostgreSQL, MySQL and MariaDB.
create table cache_preload (
  servername      varchar(100) not null, -- spring.application.name of the application that loads the cache
  cacheprefix     varchar(200) not null, -- start of each Redis key; SYS:DICT: names the cache sys-dict
  cachekey        varchar(200),          -- key fields, joined by +
  noncachekey     varchar(500),          -- fields to leave out, joined by commas; # stands for any text
  queryid         varchar(200),          -- the id of one of rankcache.queries
  queryhandler    varchar(200),          -- a PreloadHandler bean, used when there is no queryid
  cachevalhandler varchar(200),          -- a CacheValueHandler bean
  valuetype       varchar(20),           -- hash; anything else is JSON
  primary key (servername, cacheprefix)
);
