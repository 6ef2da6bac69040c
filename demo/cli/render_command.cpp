#include "commands.hpp"
#include "outcome.hpp"
#include "text.hpp"

namespace flo::cli {

Outcome run_render(const Arguments& arguments, Console& console) {
  RenderOptions options = arguments.render;
  options.threads = arguments.options.threads;
  console.show_status("drawing");
  const Picture picture = render_file(arguments.before, arguments.input, arguments.output, options);
  console.warn(picture.warnings);
  const auto& legend = picture.legend;
  return {{{"width", picture.width},
           {"height", picture.height},
           {"color", name_of(picture.coloring)},
           {"legend",
            legend ? Json{{"title", legend->title}, {"low", legend->low}, {"high", legend->high}} : Json()},
           {"warnings", console.warnings()}},
          arguments.quiet
              ? ""
              : text("Wrote ", arguments.output.string(), ", ", picture.width, "x", picture.height, "\n")};
}

}  // namespace flo::cli
