{%- for bolt in bolts %}

  private static List<String> streamsOf_{{ bolt.id }}() {
    return List.of(
{%- for stream in self::streams(bolt.sessions) %}
        {{ self::quoted(stream) }}{% if !loop.last %},{% endif %}
{%- endfor %});
  }
{%- endfor %}
