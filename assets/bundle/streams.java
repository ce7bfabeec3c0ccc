{%- for bolt in bolts %}

  private static List<String> streamsOf_{{ bolt.id }}() {
    return List.of(
{%- for stream in bolt.streams %}
        {{ stream }}{% if !loop.last %},{% endif %}
{%- endfor %});
  }
{%- endfor %}
