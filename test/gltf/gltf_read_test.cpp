#include <set>
#include "gltf/sample.hpp"
#include "support/data.hpp"

namespace flo::test {
namespace {

TEST_F(Gltf, StripsFansAndBareCornersGiveTheirTriangles) {
  const Triangles square = read().triangles;
  EXPECT_EQ(square, (Triangles(2, 3) << 0, 1, 2, 2, 1, 3).finished());
  sample.primitive().update({{"mode", 5}, {"indices", sample.add<std::uint8_t>({0, 0, 0, 1, 2, 3, 3}, 1)}});
  EXPECT_EQ(read().triangles, square);
  sample.primitive().erase("indices");
  EXPECT_EQ(read().triangles, square);
  sample.primitive()["mode"] = 6;
  EXPECT_EQ(read().triangles, (Triangles(2, 3) << 0, 1, 2, 0, 2, 3).finished());
  sample.primitive()["mode"] = 4;
  sample.accessor("POSITION")["count"] = 3;
  EXPECT_EQ(read().triangles, square.topRows(1));
}

TEST_F(Gltf, AMeshIsReadOnceWhereItsFirstNodePutsIt) {
  sample.json["nodes"] = Json::parse(R"([
      {"mesh": 0, "translation": [100, 0, 0]},
      {"mesh": 0, "scale": [0, 0, 0]},
      {"mesh": 0, "rotation": [0, 0, 0.70710678, 0.70710678], "scale": [2, 3, 1], "translation": [0, 0, 1]},
      {"children": [1, 2], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]}])");
  sample.json.update({{"scenes", Json::parse(R"([{"nodes": [0]}, {"nodes": [3]}])")}, {"scene", 1}});
  const io::Mesh mesh = read();
  EXPECT_TRUE(mesh.positions.isApprox((Positions(4, 3) << 10, 0, 1, 10, 2, 1, 7, 0, 1, 7, 2, 1).finished()));
  EXPECT_TRUE(
      mentions(io::write(folder / "b.ply", mesh).at(0), "leaves out the further instances of meshes"));
}

TEST_F(Gltf, MeshesThatShareTheirVerticesAndTrianglesCountOnce) {
  Json alias = sample.primitive();
  alias["attributes"]["POSITION"] = sample.append("accessors", Json(sample.accessor("POSITION")));
  sample.add_mesh(alias, {{"translation", {5, 0, 0}}});
  const io::Mesh mesh = turned(read());
  EXPECT_EQ(mesh.positions.rows(), 4);
  EXPECT_EQ(mesh.triangles.rows(), 2);
  GltfSample copy = written(mesh);
  for (const int number : {0, 1}) EXPECT_EQ(copy.floats_of("POSITION", number), mesh.positions.cast<float>());
}

TEST_F(Gltf, OnlyTheDefaultSceneIsRead) {
  sample.add_mesh({{"attributes", {{"POSITION", sample.add<float>({0, 0, 5, 1, 0, 5, 0, 1, 5}, 3)}}}});
  sample.json.update({{"scenes", Json::parse(R"([{"nodes": [0]}, {"nodes": [1]}])")}, {"scene", 1}});
  const io::Mesh mesh = turned(read());
  EXPECT_EQ(mesh.triangles.rows(), 1);
  EXPECT_EQ(written(mesh).floats_of("POSITION"), sample.floats_of("POSITION"));
}

TEST_F(Gltf, DefaultMorphWeightsCountInWhatIsReadAndWritten) {
  sample.primitive()["targets"][0]["POSITION"] = sample.add_uniform({0, 0, 4});
  sample.json["meshes"][0]["weights"] = Json::array({0.5});
  const io::Mesh mesh = read();
  EXPECT_TRUE(mesh.positions.col(2).isConstant(2));
  EXPECT_EQ(through("b.glb", turned(mesh)).positions, turned(mesh).positions);
}

TEST_F(Gltf, BordersThatMeetInTheSceneAreOneSeam) {
  const auto at_the_seam = [](const io::Mesh& mesh, double x) {
    std::set<double> places;
    int count = 0;
    for (const auto p : mesh.positions.rowwise()) {
      if (std::abs(p.x() - x) > 1e-4) continue;
      places.insert(p.x());
      ++count;
    }
    return std::pair(count, places.size());
  };
  const GltfSample square = sample;
  sample.add_mesh(
      {{"attributes", {{"POSITION", sample.add<float>({0.7F, 0, 0, 1.7F, 0, 0, 0.7F, 1, 0}, 3)}}}},
      {{"translation", {0.3, 0, 0}}});
  EXPECT_EQ(at_the_seam(read(), 1), std::pair(4, std::size_t{1}));
  sample = square;
  sample.json["scenes"][0]["nodes"].push_back(sample.append("nodes", {{"mesh", 0}, {"scale", {-1, 1, 1}}}));
  io::Mesh mirrored = read();
  EXPECT_EQ(at_the_seam(mirrored, 0), std::pair(4, std::size_t{1}));
  mirrored.positions.col(0).array() += 0.25;
  EXPECT_EQ(through("b.glb", mirrored).positions, mirrored.positions);
}

TEST_F(Gltf, AccessorsWithoutAViewAreCountedOverTheWholeFile) {
  sample.add_view(std::string(100'000, '\0'));
  for (int k = 0; k < 990; ++k)
    sample.add_mesh(
        {{"attributes",
          {{"POSITION",
            sample.append("accessors", {{"componentType", 5126}, {"count", 99'999}, {"type", "VEC3"}})}}}});
  EXPECT_TRUE(mentions(refusal("a.glb", sample.glb()), "the accessors claim"));
}

TEST_F(Gltf, ASkinnedMeshIgnoresItsNode) {
  const Positions own = read().positions;
  sample.json["nodes"][0].update({{"skin", 0}, {"translation", {5, 0, 0}}});
  EXPECT_EQ(read().positions, own);
}

TEST_F(Gltf, TextureCoordinatesAndColoursAreAsOtherFormatsHaveThem) {
  sample.primitive()["attributes"].update({{"TEXCOORD_0", sample.add_uniform({9, 9})},
                                           {"TEXCOORD_1", sample.add_uniform({0.5, 0.25})},
                                           {"COLOR_0", sample.add_uniform({1, 0.21404114F, 0})}});
  sample.primitive()["material"] =
      sample.append("materials", Json::parse(R"({"pbrMetallicRoughness": {"baseColorTexture":
      {"texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [2, 1], "offset": [0, 0.125]}}}}})"));
  io::Mesh mesh = read();
  EXPECT_TRUE(all_rows_are(mesh.texture_coordinates().cast<float>(), {1, 0.625}));
  EXPECT_NEAR(mesh.array(Element::vertex, "color").value().values[1], 0.5, 1e-6);

  mesh.set_array({Element::corner, "uv", std::vector<double>(12, 0.5), 2});
  mesh.set_array({Element::vertex, "color", std::vector<double>(12, 0.5), 3});
  GltfSample copy = written(mesh);
  EXPECT_TRUE(all_rows_are(copy.floats_of("TEXCOORD_1"), {0.25, 0.375}));
  EXPECT_TRUE(all_rows_are(copy.floats_of("COLOR_0"), {0.21404114F, 0.21404114F, 0.21404114F, 1}));
  mesh.set_array({Element::corner, "uv", {0, 0, 1, 0, 0, 1, 5, 5, 6, 6, 7, 7}, 2});
  mesh.remove_array(Element::vertex, "color");
  EXPECT_TRUE(mentions(io::write(folder / "b.glb", mesh).at(0), "new texture coordinates were left out"));
  EXPECT_FALSE(written(mesh).primitive()["attributes"].contains("COLOR_0"));
}

TEST_F(Gltf, TextReadsHoweverItWasSaved) {
  std::ofstream(folder / "é 100%.bin", std::ios::binary) << sample.bin;
  const std::string text = with_all_replaced(sample.with_buffer("%C3%A9%20100%25.bin"), ",", ",\r\n");
  std::string wide = "\xff\xfe";
  for (const char c : text) wide += {c, '\0'};
  for (const std::string& bytes :
       {text, "\xef\xbb\xbf" + text, wide, text + '\0', sample.with_buffer("é 100%.bin"),
        sample.with_buffer("C:\\scans\\é 100%.bin"), sample.glb()})
    EXPECT_TRUE(same_mesh(load("a.GLTF", bytes), read())) << bytes;
}

TEST_F(Gltf, FaultsInOtherDataCostAWarning) {
  const io::Mesh clean = read();
  sample.primitive()["attributes"].update({{"NORMAL", 99}, {"TEXCOORD_0", sample.add<float>({0, 0}, 2)}});
  sample.primitive()["material"] = 7;
  sample.json["buffers"][1] = {{"uri", "gone.bin"}, {"byteLength", 4}};
  const io::Mesh mesh = read();
  EXPECT_TRUE(same_mesh(mesh, clean));
  ASSERT_EQ(mesh.warnings().size(), 4U);
  EXPECT_TRUE(
      mentions(mesh.warnings()[1], "meshes[0].primitives[0].attributes.NORMAL: index 99 is out of range"));
  EXPECT_EQ(written(turned(mesh)).primitive(), sample.primitive());
  EXPECT_TRUE(same_mesh(through("b.gltf", turned(mesh)), turned(clean)));
}

TEST_F(Gltf, WhatCannotBeHandledIsRefusedByNameAndPlace) {
  const std::vector<std::array<const char*, 3>> cases{
      {"/extensionsRequired", R"(["KHR_draco_mesh_compression"])", "needs Draco"},
      {"/extensionsRequired", R"(["KHR_materials_unlit", "EXT_meshopt_compression"])",
       "\"EXT_meshopt_compression\""},
      {"/extensionsRequired", R"(["ACME_warp"])", "the extension \"ACME_warp\""},
      {"/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression", "{}",
       "meshes[0].primitives[0]: it is compressed with Draco"},
      {"/bufferViews/0/extensions/EXT_meshopt_compression", "{}",
       "bufferViews[0]: it is compressed with EXT_meshopt"},
      {"/asset/version", R"("1.0")", "asset.version: this is glTF \"1.0\""},
      {"/accessors/0/count", "5", "accessors[0]: its 5 rows need 60 bytes, but bufferViews[0] has 48"},
      {"/accessors/0/count", "100000001", "accessors[0]: 100000001 vertices are more than the limit"},
      {"/accessors/0/count", "-1", "accessors[0].count: expected a whole number"},
      {"/accessors/0/count", "3",
       "meshes[0].primitives[0]: entry 5 of its indices is 3, but it has 3 vertices"},
      {"/accessors/0", R"({"count": 99999999, "type": "VEC3", "componentType": 5126})",
       "accessors[0]: it claims 99999999 rows"},
      {"/accessors/0/type", R"("VEC2")", "accessors[0]: it is VEC2, where VEC3 is needed"},
      {"/accessors/1/count", "5", "its 5 corners do not make whole triangles"},
      {"/accessors/1/componentType", "5124", "accessors[1].componentType: 5124 is no"},
      {"/bufferViews/0/byteOffset", "1e12", "bufferViews[0]: it ends at byte"},
      {"/bufferViews/0/byteStride", "4", "bufferViews[0].byteStride: 4 does not suit"},
      {"/buffers/0/uri", R"("gone.bin")", "gone.bin cannot be read"},
      {"/buffers/0/uri", R"("scheme://name.invalid/a.bin")",
       "buffers[0]: \"scheme://name.invalid/a.bin\" is no local file"},
      {"/buffers/0/uri", R"("data:;base64,AAAA")", "buffers[0]: it claims 60 bytes, but has 3"},
      {"/buffers/0/uri", R"("data:;base64,A?")", "buffers[0].uri: \"?\" is not a digit"},
      {"/nodes/0/children", "[1]", "nodes[0].children[0]: index 1 is out of range"},
      {"/nodes/0/matrix", "[1, 2]", "nodes[0].matrix: expected 16 numbers"},
      {"/meshes/0/primitives/0/mode", "1", "no faces"},
      {"/meshes", "{}", "meshes: expected an array"}};
  for (const auto& [place, value, message] : cases) {
    GltfSample damaged = sample;
    damaged.json[Json::json_pointer(place)] = Json::parse(value);
    EXPECT_TRUE(mentions(refusal("a.glb", damaged.glb()), message));
  }
  sample.bin.replace(12, 4, packed(false, NAN));
  EXPECT_TRUE(mentions(refusal("a.glb", sample.glb()), "the position of its vertex 1 is not a finite"));
  EXPECT_TRUE(mentions(refusal("a.gltf", "{\n\"asset\": nul}"),
                       "the JSON is damaged or cut short: parse error at line 2"));
  EXPECT_TRUE(
      mentions(refusal("a.gltf", std::string(100'000, '[') + std::string(100'000, ']')), "nested more than"));
}

TEST_F(Gltf, AFileCutAnywhereIsRefused) {
  const std::string text = saved("a.gltf", read());
  for (const std::string& whole : {sample.glb(), text.substr(0, text.size() - 1)}) {
    for (std::size_t size = 0; size < whole.size(); ++size)
      EXPECT_THROW(io::parse("a.glb", whole.substr(0, size)), InputError) << size;
  }
}

TEST_F(Gltf, FilesOfOtherProgramsChangeOnlyInPositionsNormalsAndBounds) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  const std::map<std::string, int> triangles{{"BoxInterleaved.glb", 12},
                                             {"CesiumMilkTruck.glb", 2856},
                                             {"mode5.gltf", 2786},
                                             {"monkey.glb", 968},
                                             {"nested.glb", 36},
                                             {"no_indices_3storybuilding.glb", 72},
                                             {"rgb_cube_with_primitives.gltf", 12}};
  for (const auto& [name, count] : triangles) {
    SCOPED_TRACE(name);
    const io::Mesh mesh = io::read(*test_data() / "gltf" / name);
    EXPECT_EQ(mesh.triangles.rows(), count);
    EXPECT_TRUE(mesh.warnings().empty());
    EXPECT_EQ(saved(name, mesh), mesh.file_bytes());
    const io::Mesh moved = turned(mesh);
    for (const char* copy : {"c.glb", "c.gltf", "c.obj"}) {
      const io::Mesh again = through(copy, moved);
      EXPECT_EQ(again.triangles, moved.triangles);
      EXPECT_EQ(again.positions, io::stored_positions(copy, moved));
      EXPECT_TRUE(again.positions.isApprox(moved.positions, 1e-6));
      EXPECT_EQ(again.texture_coordinates(), mesh.texture_coordinates());
    }
    for (const Json& change : Json::diff(written(mesh).json, written(moved).json)) {
      const std::string place = change["path"];
      EXPECT_TRUE(place.find("/accessors/") == 0 && (mentions(place, "/min/") || mentions(place, "/max/")))
          << place;
    }
  }
}

}  // namespace
}  // namespace flo::test
