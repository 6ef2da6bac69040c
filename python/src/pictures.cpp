#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "arrays.hpp"
#include "flo/render.hpp"

namespace flo::python {
namespace {

nb::object legend_fields(const Picture& picture) {
  if (!picture.legend) return nb::none();
  return nb::make_tuple(picture.legend->title, picture.legend->low, picture.legend->high);
}

auto pixels_of(const Picture& picture) {
  const auto size = [](int count) { return static_cast<std::size_t>(count); };
  return nb::ndarray<nb::numpy, const std::uint8_t>(
      picture.pixels.data(), {size(picture.height), size(picture.width), size(picture.channels)});
}

}  // namespace

void bind_pictures(nb::module_& module) {
  using std::optional;
  using Path = std::filesystem::path;
  nb::class_<RenderOptions>(module, "RenderOptions")
      .def(nb::init<std::string, optional<Path>, optional<std::array<int, 2>>, optional<std::string>,
                    std::string, optional<double>, bool, bool, int, optional<VertexData>>());
  nb::class_<Picture>(module, "Picture")
      .def("pixels", pixels_of, nb::rv_policy::reference_internal)
      .def("legend", legend_fields)
      .def("warnings", [](const Picture& picture) { return to_texts(picture.warnings); })
      .def("png",
           [](const Picture& picture) {
             const std::string png = without_gil([&] { return picture.png(); });
             return nb::bytes(png.data(), png.size());
           })
      .def("write", [](const Picture& picture, const Path& path) {
        return to_texts(without_gil([&] { return picture.write(path); }));
      });
  module.def(
      "render",
      [](const io::Mesh* before, const io::Mesh& mesh, const RenderOptions& options) {
        return before != nullptr ? render(*before, mesh, options) : render(mesh, options);
      },
      nb::arg().none(), nb::arg(), nb::arg(), nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace flo::python
