spring:
  application:
    name: forum
  sql:
    init:
      mode: always
  datasource:
    dynamic:
      primary: master
      strict: true
      druid:
        filters: stat,wall
        validation-query: select 1
      datasource:
        master:
          url: ${spring.datasource.url}
          username: ${spring.datasource.username}
          password: ${spring.datasource.password}
        # No tables: any of our SQL that is routed here fails.
        reports:
          url: ${reports.url}
          username: ${spring.datasource.username}
          password: ${spring.datasource.password}
rankcache:
  data-source: dataSource
  boards:
    hot:
      query: select post_id as id, create_time as event_time from t_comment
      details: post
      views: post
  views:
    post:
      table: t_post
      path: /posts/{id}
      sync-interval: 1h
  caches:
    post:
      query: select id, title, is_top, create_time from t_post where deleted = 0
