#pragma once

// For OpenGL 2.1 and ES 2. Lights and colour scales come as small images, made by the code of `flo render`.

namespace flo::viewer {

inline constexpr const char* vertex_shader = R"(
attribute highp vec3 position, normal, skin, marks;
uniform highp mat3 axes;
uniform highp vec2 pan, zoom;
varying highp vec3 seen_normal, skin_here, marks_here;
varying highp vec2 place;

void main() {
  highp vec3 seen = axes * position;
  seen_normal = axes * normal;
  skin_here = skin;
  marks_here = marks;
  place = seen.xy;
  gl_Position = vec4((seen.xy + pan) * zoom, -seen.z / 16.0, 1.0);
}
)";

inline constexpr const char* fragment_shader = R"(
uniform sampler2D lights, colors;
uniform bool is_checker, is_texture, is_labels;
uniform highp vec3 light_square, brush;
uniform highp float pixel;
varying highp vec3 seen_normal, skin_here, marks_here;
varying highp vec2 place;

highp vec3 ramp(highp float share) { return texture2D(colors, vec2((255.0 * share + 0.5) / 256.0, 0.5)).rgb; }

highp vec3 surface() {
  if (is_texture) return texture2D(colors, skin_here.xy).rgb;
  if (is_labels) return skin_here;
  if (!is_checker) return ramp(clamp(skin_here.x, 0.0, 1.0));
  highp vec2 wave = sin(3.14159265 * skin_here.xy);
  highp vec2 side = clamp(12.0 * wave, -1.0, 1.0);
  return mix(light_square, ramp(skin_here.z), 0.5 + 0.5 * side.x * side.y);
}

highp vec3 painted(highp vec3 color) {
  color = mix(color, marks_here.x > 0.0 ? vec3(0.9, 0.25, 0.15) : vec3(0.15, 0.4, 0.9), 0.8 * abs(marks_here.x));
  color = mix(color, vec3(0.45, 0.5, 0.56), 0.7 * smoothstep(0.4, 0.6, marks_here.z));
  return mix(color, vec3(0.1, 0.6, 0.3), 0.85 * smoothstep(0.4, 0.6, marks_here.y));
}

void main() {
  highp vec3 normal = (gl_FrontFacing ? 1.0 : -1.0) * normalize(seen_normal);
  highp vec2 light = texture2D(lights, 0.5 + 0.5 * normal.xy).rg;
  highp vec3 color = 2.0 * light.r * painted(surface()) + light.g;
  highp float ring = brush.z > 0.0 ? 1.5 - abs(distance(place, brush.xy) - brush.z) / pixel : 0.0;
  gl_FragColor = vec4(mix(color, vec3(0.1), clamp(ring, 0.0, 1.0)), 1.0);
}
)";

}  // namespace flo::viewer
