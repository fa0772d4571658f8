create table if not exists rankcache_sync (
    namespace  varchar(150) not null,
    counter    varchar(100) not null,
    shard      int          not null,
    format     int          not null,
    epoch      bigint       not null,
    seq        bigint       not null,
    batch      bigint       not null,
    claimed_at bigint       not null,
    primary key (namespace, counter, shard)
);
