#include "commands.hpp"
#include "flo/io/data_file.hpp"
#include "flo/io/mesh_file.hpp"
#include "flo/io/outputs.hpp"
#include "outcome.hpp"
#include "text.hpp"

namespace flo::cli {

Outcome run_render(const Arguments& arguments, Console& console) {
  RenderOptions options = arguments.render;
  options.threads = arguments.options.threads;
  options.allowed_folders = arguments.allowed_folders;
  if (arguments.values) {
    io::refuse_replacing({arguments.output}, {*arguments.values});
    // The mesh's count lets the reader name the file that does not fit, and a label file has no count of its
    // own.
    const auto vertices = static_cast<Index>(
        io::read(arguments.input, options.threads, options.allowed_folders).positions.rows());
    options.values = io::read_data(*arguments.values, vertices);
    console.warn(options.values->warnings);
    options.values->column_metadata.resize(options.values->columns);
    options.values->column_metadata[0].emplace("Name", arguments.values->filename().string());
  }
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
