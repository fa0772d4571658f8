rankcache:
  # The demo's database is new at each start, so its keys are too. A real application leaves this out, and gets
  # spring.application.name.
  namespace: ${demo.namespace}
  zone: UTC

  boards:
    # A point for each comment: on the whole blog, and in the post's category.
    hot-posts:
      windows: 7d, day, all, decay-6h
      roll-up: true
      # The board follows this query. The add calls in Comments.java only make a comment show at once.
      query: >
        select c.post_id as id, c.created_at as event_time, p.category as scope
        from comment c join post p on p.id = c.post_id
        where c.created_at >= :since and c.created_at < :until
      hidden-query: select id from post where hidden
      details: post
      views: post
    # A point for each view; the counter below adds them. The board follows that counter's daily table.
    most-read:
      windows: 7d, day, all
      scope-column: category
      roll-up: true
      hidden-query: select id from post where hidden
      details: post
      views: post

  views:
    post:
      table: post
      daily-table: post_daily
      once-per: 30m
      boards:
        most-read: 1

  caches:
    post:
      query: >
        select id, title, summary, body, category, author, comment_count, version, published_at
        from post where published and not hidden
      local: true
    author:
      handler: authorProfiles
      key: handle
      type: hash
    recent-comments:
      query: select id, post_id, handle, body, created_at from comment
      key: post_id
      type: list
      order-by: created_at desc, id desc
      limit: 21   # a page of 20, and one that tells whether there are more
    post-tags:
      query: select post_id, tag from post_tag
      key: post_id
      type: set
      value-field: tag
    tag-posts:
      query: select post_id, tag from post_tag
      key: tag
      type: set
      value-field: post_id

  # One more cache is a row of this table, which names one of these queries.
  preload-table: cache_preload
  queries:
    categories: select slug, name, blurb from category

spring:
  application:
    name: offcuts
  sql:
    init:
      encoding: UTF-8
      schema-locations: classpath:schema.sql, classpath:io/github/rankcache/cache/schema.sql
  freemarker:
    settings:
      incompatible_improvements: 2.3.34 # a record's components read as properties
  web:
    locale: en_US
    locale-resolver: fixed

server:
  address: 127.0.0.1

management:
  endpoints:
    web:
      exposure:
        include: health, metrics, rankcache
  endpoint:
    health:
      show-details: always
