#include "vtk.hpp"

#if __has_include(<rapidxml/rapidxml.hpp>)

#include "legacy_reader.hpp"
#include "legacy_writer.hpp"
#include "update.hpp"
#include "xml_reader.hpp"
#include "xml_writer.hpp"

namespace flo::detail::vtk {
namespace {

bool is_xml(std::string_view bytes) {
  bytes = files::without_byte_order_mark(bytes);
  return bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()), 1) == "<";
}

void read(files::Source& source) {
  take(is_xml(source.bytes) ? PolyDataReader(source.bytes).read(source.warnings)
                            : LegacyReader(source.bytes).read(source.warnings),
       source);
}

template <bool IsXml>
void write(const files::Sink& sink, const files::Outgoing& outgoing) {
  const files::Source& source = outgoing.source;
  if (outgoing.is_rewrite && is_xml(source.bytes) == IsXml && outgoing.arrays.empty() &&
      outgoing.positions == source.positions)
    return sink(source.bytes);
  Dataset data = Update(outgoing).result();
  if (!IsXml) return LegacyWriter(sink, data).write();
  data.sort_cells();
  sink(PolyDataWriter(data).bytes());
}

template <bool IsXml>
constexpr files::Format format() {
  files::Format own{IsXml ? "vtp" : "vtk", "VTK", read, write<IsXml>};
  own.estimate_triangles = [](std::string_view /*start*/, double file_size) { return file_size / 25; };
  own.rounds_to_float = Update::rounds;
  own.array_names = array_names;
  own.read_array = read_array;
  return own;
}

}  // namespace
}  // namespace flo::detail::vtk

#else

namespace flo::detail::vtk {

template <bool IsXml>
constexpr files::Format format() {
  return {IsXml ? "vtp" : "vtk", "VTK"};
}

}  // namespace flo::detail::vtk

#endif

constexpr flo::detail::files::Format flo::detail::files::vtk_format = vtk::format<false>();
constexpr flo::detail::files::Format flo::detail::files::vtp_format = vtk::format<true>();
