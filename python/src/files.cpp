#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "flo/io/mesh_file.hpp"
#include "reports.hpp"

namespace flo::python {
namespace {

using Path = std::filesystem::path;

template <class Matrix, class T>
Matrix copy_of(const View<const T>& view) {
  Matrix matrix(view.rows, 3);
  for (std::ptrdiff_t row = 0; row < view.rows; ++row) {
    for (int column = 0; column < 3; ++column)
      matrix(row, column) = view.data[row * view.row_stride + column * view.column_stride];
  }
  return matrix;
}

/// The arrays, which are in the host's memory, with what else `origin` remembers of its file.
io::Mesh with_arrays(const MeshArrays& arrays, const io::Mesh* origin) {
  io::Mesh mesh = origin != nullptr ? *origin : io::Mesh();
  mesh.positions = copy_of<Positions>(arrays.view().positions);
  mesh.triangles = copy_of<Triangles>(arrays.view().triangles);
  return mesh;
}

/// Python takes the arrays, and the mesh that is left only remembers the file.
nb::tuple hand_over(io::Mesh mesh) {
  const nb::object positions = to_numpy(std::exchange(mesh.positions, {}));
  const nb::object triangles = to_numpy(std::exchange(mesh.triangles, {}));
  const nb::tuple warnings = to_texts(mesh.warnings());
  return nb::make_tuple(positions, triangles, std::move(mesh), warnings);
}

nb::tuple write_file(const Path& path, const io::Mesh& mesh, int threads) {
  return to_texts(without_gil([&] { return io::write(path, mesh, threads); }));
}

std::string to_string(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void set_array(io::Mesh& mesh, int element, const nb::bytes& name, const Table& rows, bool is_integral) {
  mesh.set_array(named_array(element, to_string(name), rows, is_integral));
}

/// A name that is not UTF-8 must still lead back to its array.
nb::list array_names(const io::Mesh& mesh, int element) {
  nb::list names;
  for (const std::string& name : mesh.array_names(static_cast<Element>(element)))
    names.append(nb::bytes(name.data(), name.size()));
  return names;
}

nb::object array_of(const io::Mesh& mesh, int element, const nb::bytes& name) {
  const std::optional<NamedArray> array = mesh.array(static_cast<Element>(element), to_string(name));
  return array ? nb::object(to_python(*array)) : nb::none();
}

nb::object to_optional_numpy(const std::optional<std::vector<double>>& values) {
  if (!values) return nb::none();
  return to_numpy<Eigen::VectorXd>(
      Eigen::VectorXd::Map(values->data(), static_cast<Eigen::Index>(values->size())));
}

nb::tuple pickled(const io::Mesh& mesh) {
  const auto to_bytes = [](std::string_view text) { return nb::bytes(text.data(), text.size()); };
  nb::dict linked;
  for (const auto& [uri, bytes] : mesh.linked_bytes()) linked[to_bytes(uri)] = to_bytes(bytes);
  return nb::make_tuple(Path(mesh.file_name()), to_bytes(mesh.file_bytes()), linked, mesh.allowed_folders());
}

void unpickle(io::Mesh& mesh, const nb::tuple& file) {
  std::map<std::string, std::string> linked;
  // Earlier releases pickled only the first two.
  const nb::dict given = file.size() > 2 ? nb::cast<nb::dict>(file[2]) : nb::dict();
  for (const auto& [uri, bytes] : given)
    linked[to_string(nb::cast<nb::bytes>(uri))] = to_string(nb::cast<nb::bytes>(bytes));
  // The pickle may be opened on another machine.
  std::vector<Path> folders = file.size() > 3 ? nb::cast<std::vector<Path>>(file[3]) : std::vector<Path>();
  std::error_code absent;
  folders.erase(std::remove_if(folders.begin(), folders.end(),
                               [&](const Path& folder) { return !is_directory(folder, absent); }),
                folders.end());
  new (&mesh) io::Mesh(io::parse(nb::cast<Path>(file[0]), to_string(nb::cast<nb::bytes>(file[1])), 0,
                                 std::move(linked), folders));
  mesh.positions.resize(0, 3);
  mesh.triangles.resize(0, 3);
}

nb::object faces_of_triangles(const io::Mesh& mesh) {
  Eigen::Matrix<Index, Eigen::Dynamic, 1> faces(mesh.triangles.rows());
  for (Index triangle = 0; triangle < faces.size(); ++triangle) faces[triangle] = mesh.face_of(triangle);
  return to_numpy(std::move(faces));
}

}  // namespace

void bind_files(nb::module_& module) {
  using io::Mesh;
  nb::class_<Mesh>(module, "Mesh")
      .def("__deepcopy__", [](nb::object self, nb::handle /*memo*/) { return self; })
      .def("__getstate__", pickled)
      .def("__setstate__", unpickle)
      .def("write",
           [](const Mesh& mesh, const Path& path, int threads) { return write_file(path, mesh, threads); })
      .def("array_names", array_names)
      .def("array", array_of)
      .def("set_array", set_array)
      .def("remove_array",
           [](Mesh& mesh, int element, const nb::bytes& name) {
             mesh.remove_array(static_cast<Element>(element), to_string(name));
           })
      .def("faces_of_triangles", faces_of_triangles)
      .def("texture_coordinates", [](const Mesh& mesh) { return to_numpy(mesh.texture_coordinates()); })
      .def("vertex_property",
           [](const Mesh& mesh, const std::string& name) {
             return to_optional_numpy(mesh.vertex_property(name));
           })
      .def("face_property", [](const Mesh& mesh, const std::string& name) {
        return to_optional_numpy(mesh.face_property(name));
      });
  module.def("read", [](const Path& path, int threads, const std::vector<Path>& allowed_folders) {
    return hand_over(without_gil([&] { return io::read(path, threads, allowed_folders); }));
  });
  module.def("with_arrays", with_arrays, nb::arg(), nb::arg().none(),
             nb::call_guard<nb::gil_scoped_release>());
  module.def("extensions", io::extensions);
}

}  // namespace flo::python
