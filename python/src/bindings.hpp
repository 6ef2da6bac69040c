#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

namespace flo::python {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_batch(nb::module_& module);
void bind_brains(nb::module_& module);
void bind_energies(nb::module_& module);
void bind_figures(nb::module_& module);
void bind_files(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_pictures(nb::module_& module);
void bind_problem(nb::module_& module);
void bind_stepping(nb::module_& module);
void bind_terms(nb::module_& module);

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Messages quote paths and files, which need not be UTF-8.
inline nb::str to_text(const std::string& bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

inline nb::tuple to_texts(const std::vector<std::string>& messages) {
  nb::list texts;
  for (const std::string& message : messages) texts.append(to_text(message));
  return nb::tuple(texts);
}

}  // namespace flo::python
