#include "tool.hpp"

#include <numeric>

#include "flo/version.hpp"
#include "support/data.hpp"

namespace flo::test {
namespace {

using nlohmann::json;

TEST_F(Tool, GivesHelpAndVersion) {
  const Ran help = flo("--help");
  EXPECT_EQ(help.exit, 0);
  for (const char* command : {"flow", "info", "compare", "devices"}) EXPECT_TRUE(has(help.out, command));
  EXPECT_TRUE(has(flo("flow --help").out, "--pin FILE|boundary"));
  EXPECT_EQ(flo("--version").out, std::string("flo ") + version + "\n");
}

TEST_F(Tool, NamesWrongUsage) {
  put_obj("in.obj", icosphere(1));
  EXPECT_TRUE(fails(flo(""), 2, "flo --help"));
  EXPECT_TRUE(fails(flo("melt"), 2, "melt"));
  EXPECT_TRUE(fails(flo("flow in.obj"), 2, "OUT"));
  for (const std::string option :
       {"--steps -1", "--steps 1.5", "--tau 0", "--tau nan", "--tau 0,5", "--threads x",
        "--memory-limit 3parsecs", "--memory-limit -1G", "--device abacus"}) {
    const Ran ran = flo("flow in.obj out.obj " + option + " --json");
    EXPECT_TRUE(fails(ran, 2, option.substr(option.find(' ') + 1))) << option;
    EXPECT_EQ(ran.json()["exit_code"], 2);
  }
  EXPECT_FALSE(exists("out.obj"));
}

TEST_F(Tool, ReportsABadFileAsJsonWhateverItsName) {
  put("caf\xE9.obj", "v 0 0 0\nv 1 0 0\nv 0 0,5 0\nf 1 2 3\n");
  const Ran ran = flo("--json flow caf\xE9.obj out.obj");
  EXPECT_TRUE(fails(ran, 1, "caf\xE9.obj"));
  EXPECT_TRUE(has(ran.json()["error"], "line 3"));
  EXPECT_FALSE(exists("out.obj"));
}

TEST_F(Tool, RefusesAnOutputBeforeItReadsTheInput) {
  EXPECT_TRUE(fails(flo("flow absent.obj nowhere/out.obj"), 1, "nowhere/out.obj"));
  EXPECT_TRUE(fails(flo("flow absent.obj out.xyz"), 1, "out.xyz"));
  EXPECT_TRUE(fails(flo("flow absent.obj out.obj"), 1, "absent.obj"));
}

TEST_F(Tool, FlowsSpotToASphere) {
  const std::string spot = quoted(FLO_SOURCE_DIR "/demo/data/spot.obj");
  const Ran ran = flo("flow " + spot + " out.obj --json");
  ASSERT_EQ(ran.exit, 0) << ran.err;
  EXPECT_EQ(ran.err, "");
  const json report = ran.json();
  EXPECT_EQ(report["vertices"], 2930);
  EXPECT_EQ(report["faces"], 5856);
  EXPECT_EQ(report["converged"], true);
  EXPECT_TRUE(report.at("device").is_string());
  EXPECT_LE(report.at("steps"), 20);
  for (const char* phase : {"read", "setup", "steps", "write"}) EXPECT_GT(report["seconds"].at(phase), 0);

  const json figures = flo("compare " + spot + " out.obj --json").json();
  for (const char* key : {"energy_before", "energy", "distortion"}) {
    EXPECT_NEAR(figures.at(key), report.at(key), 1e-4) << key;
  }
  EXPECT_LE(figures.at("off_sphere"), 0.01);
  EXPECT_EQ(figures["facing_centre"], 0);
  EXPECT_NEAR(figures.at("area_ratio"), 1, 1e-9);
}

TEST_F(Tool, TakesTheStepsAskedForAndWritesEachAsAFrame) {
  const Shape shape = bumpy_sphere(2);
  put_obj("in.obj", shape);
  const Ran ran = flo("flow in.obj out.obj --steps 2 --tau 0.1 --frames film/a --json");
  ASSERT_EQ(ran.exit, 0) << ran.err;
  EXPECT_EQ(ran.json()["steps"], 2);
  EXPECT_EQ(ran.json()["converged"], false);
  EXPECT_EQ(unmoved("film/a/frame_0000.obj", shape).size(), 162U);
  EXPECT_TRUE(exists("film/a/frame_0001.obj"));
  EXPECT_EQ(contents("film/a/frame_0002.obj"), contents("out.obj"));
  EXPECT_FALSE(exists("film/a/frame_0003.obj"));
  EXPECT_LT(flo("flow in.obj out.obj --steps 2 --json").json().at("energy"), ran.json().at("energy"));
  EXPECT_TRUE(fails(flo("flow in.obj other.obj --frames in.obj"), 1, "in.obj"));
}

TEST_F(Tool, ReplacesItsInputWholeOrNotAtAll) {
  put_obj("mesh.obj", bumpy_sphere(2));
  const std::string original = contents("mesh.obj");
  EXPECT_TRUE(fails(shell("ulimit -f 4; flo flow mesh.obj mesh.obj"), 1, "mesh.obj"));
  EXPECT_EQ(contents("mesh.obj"), original);
  EXPECT_EQ(shell("ls -A | grep -v '^.out$' | grep -v '^.err$'").out, "mesh.obj\n");
  EXPECT_EQ(flo("flow mesh.obj copy.obj --threads 1").exit, 0);
  EXPECT_EQ(flo("flow mesh.obj mesh.obj --threads 1").exit, 0);
  EXPECT_EQ(contents("mesh.obj"), contents("copy.obj"));
}

TEST_F(Tool, WarnsOfDefectsUnlessQuiet) {
  put_obj("in.obj", bumpy_sphere(2));
  put("in.obj", contents("in.obj") + "v 9 9 9\n");
  const Ran ran = flo("flow in.obj out.obj");
  EXPECT_TRUE(has(ran.err, "flo: warning: the mesh has 1 unreferenced vertex"));
  EXPECT_TRUE(has(ran.out, "converged after"));
  const Ran quiet = flo("flow in.obj out.obj --quiet");
  EXPECT_EQ(quiet.out + quiet.err, "");
  EXPECT_EQ(flo("flow in.obj out.obj --quiet --json").json()["warnings"].size(), 1U);
}

TEST_F(Tool, DrawsAProgressBarOnATerminal) {
  put_obj("in.obj", bumpy_sphere(2));
  const Ran ran = shell("script -qec 'flo flow in.obj out.obj --steps 2 --tau 0.1' /dev/null");
  EXPECT_TRUE(has(ran.out, "\r[==========          ] step 1/2"));
}

TEST_F(Tool, StopsAtAnInterruptAndWritesTheBestMesh) {
  put_obj("in.obj", bumpy_sphere(2));
  // The tool waits at the pipe until the interrupt has been sent, so nothing depends on timing.
  const Ran ran = shell(
      "mkfifo pins; flo flow in.obj out.obj --pin pins --tau 0.1 --json & "
      "timeout 60 sh -c \"exec >pins; kill -INT $!; echo 0\"; wait $!");
  EXPECT_TRUE(fails(ran, 3, "interrupted"));
  EXPECT_EQ(ran.json()["status"], "cancelled");
  // A slow build hears of the interrupt within the first step.
  EXPECT_LE(ran.json()["steps"], 1);
  const json figures = flo("compare in.obj out.obj --json").json();
  EXPECT_EQ(figures.at("energy") < figures.at("energy_before"), ran.json()["steps"] == 1);
}

TEST_F(Tool, WritesNothingWhenTheDeviceOrMemoryFails) {
  put_obj("in.obj", bumpy_sphere(2));
  EXPECT_TRUE(fails(flo("flow in.obj out.obj --device cuda:99"), 4, "flo: error: "));
  EXPECT_TRUE(fails(flo("flow in.obj out.obj --device host --memory-limit 1.5kB"), 4, "limit"));
  EXPECT_FALSE(exists("out.obj"));
  EXPECT_EQ(flo("flow in.obj out.obj --device host --memory-limit '0.5 GiB'").exit, 0);
}

TEST_F(Tool, NamesTheFileOfAMeshThatTheJobRefuses) {
  put_obj("ring.obj", torus());
  EXPECT_TRUE(fails(flo("sphere ring.obj out.obj"), 1, "ring.obj: sphere needs one closed surface"));
}

TEST_F(Tool, TakesAPriceAndCountsStepsByMethod) {
  put_obj("in.obj", surface_of_genus(2, 3));
  const auto dear = flo("flow in.obj out.obj --price 20 --json").json();
  const auto cheap = flo("flow in.obj out.obj --price 1 --json").json();
  EXPECT_LT(dear["distortion"], cheap["distortion"]);
  EXPECT_GT(dear["energy"], cheap["energy"]);
  EXPECT_EQ(cheap["steps_by_method"],
            (nlohmann::json{{"spin", 0}, {"descent", cheap["steps"]}, {"sphere_map", 0}}));
  EXPECT_TRUE(fails(flo("flow in.obj out.obj --price -1"), 2, "--price"));
}

TEST_F(Tool, TakesNoSphereMapUnderFrames) {
  put_obj("in.obj", tube(60, 6));
  EXPECT_EQ(flo("flow in.obj out.obj --json").json()["steps_by_method"]["sphere_map"], 1);
  EXPECT_EQ(flo("flow in.obj out.obj --frames film --json").json()["steps_by_method"]["sphere_map"], 0);
}

TEST_F(Tool, ReadsPinsHoweverTheyWereSaved) {
  const Shape shape = bumpy_sphere(2);
  put_obj("in.obj", shape);
  for (const char* bytes :
       {"0\n7\n12\n", "\xEF\xBB\xBF# pins\r\n\r\n0, 7 # two\r\n\t+12", "0\r7\r12\r", "[12, 0, 7, 7]",
        "\"0\";\"7\";\"12\";;", "0.000000000000000000e+00\n7.0\n1.200000000000000000e+01\n"}) {
    put("pins.txt", bytes);
    EXPECT_EQ(flo("flow --pin pins.txt in.obj out.obj --steps 1").exit, 0) << bytes;
    EXPECT_EQ(unmoved("out.obj", shape), (std::vector<Index>{0, 7, 12})) << bytes;
  }
}

TEST_F(Tool, GivesTheLineOfABadIndex) {
  put_obj("in.obj", icosphere(0));
  for (const std::string word : {"12", "-1", "2.5", "nan", "inf", "1e999", "3x", "+", "#N/A"}) {
    put("list.txt", "1\r\n\r\n2 " + word + "\r\n");
    const Ran ran = flo("flow in.obj out.obj --region list.txt");
    EXPECT_TRUE(fails(ran, 1, "list.txt: line 3: "));
    EXPECT_TRUE(has(ran.err, word));
  }
  EXPECT_TRUE(fails(flo("flow in.obj out.obj --pin absent.txt"), 1, "absent.txt: No such file"));
  EXPECT_TRUE(fails(flo("flow in.obj out.obj --pin ."), 1, "directory"));
  EXPECT_FALSE(exists("out.obj"));
}

TEST_F(Tool, HoldsTheBoundaryAndAllOutsideARegion) {
  const Shape disk = bumpy_disk(8);
  put_obj("in.obj", disk);
  put("centre.txt", "0");
  std::vector<Index> held(48);
  std::iota(held.begin(), held.end(), 169);
  EXPECT_EQ(shell("seq 0 168 >inner.txt; flo flow in.obj out.obj --region inner.txt --steps 1").exit, 0);
  EXPECT_EQ(unmoved("out.obj", disk), held);
  held.insert(held.begin(), 0);
  EXPECT_EQ(flo("flow in.obj out.obj --pin boundary --pin centre.txt --steps 1").exit, 0);
  EXPECT_EQ(unmoved("out.obj", disk), held);
}

TEST_F(Tool, InfoPlacesDefectsInTheFilesTerms) {
  put("in.obj",
      "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 7 7 7\nv 0 -1 0\nf 1 2 3 4\nf 2 5 5\nf 1 2 7\n");
  json info = flo("info in.obj --json").json();
  EXPECT_NEAR(info.at("mean_edge_length"), (8 + 3 * std::sqrt(2.0)) / 12, 1e-12);
  info.erase("mean_edge_length");
  EXPECT_EQ(info, json::parse(R"({
    "bounding_box": {"min": [0, -1, 0], "max": [2, 1, 0]}, "self_intersections": 0,
    "welded": {"joined_vertices": 0, "components": 1, "genus": 0, "boundary_loops": 1},
    "vertices": 7, "stored_vertices": 7, "faces": 3, "triangles": 4, "area": 1.5, "components": 1,
    "genus": 0, "boundary_loops": 1, "warnings": [], "defects": {
      "zero_area_faces": {"count": 1, "element": "face", "places": [1]},
      "unreferenced_vertices": {"count": 1, "element": "vertex", "places": [5]},
      "clashing_edges": {"count": 1, "element": "edge", "places": [[0, 1]]}}})"));
  EXPECT_TRUE(has(flo("info in.obj").out, "1 edge with clashing winding, at edge 0-1\n"));
  EXPECT_TRUE(fails(flo("info in.obj >/dev/full"), 1, "standard output"));
}

TEST_F(Tool, InfoKnowsTheRealMeshes) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  const json expected = json::parse(R"({
    "bunny.off":          [34835, 69666, 1, 0,    0,  {"slivers": 9}],
    "stanford-bunny.obj": [35947, 69451, 1, 0,    5,  {"slivers": 2, "unreferenced_vertices": 1113}],
    "fertility.off":      [4494,  9000,  1, 4,    0,  {}],
    "plate_holes.STL":    [618,   1252,  1, 5,    0,  {"slivers": 303}],
    "beetle.obj":         [1148,  2053,  2, null, 23, {"slivers": 198, "non_manifold_edges": 47}],
    "cow.off":            [2904,  5804,  1, 0,    0,  {"slivers": 14, "coincident_vertices": 1}],
    "suzanne.obj":        [507,   500,   3, 0,    4,  {"coincident_vertices": 2}]})");
  for (const auto& [name, facts] : expected.items()) {
    const json info = flo("info --json " + quoted(*test_data() / "meshes" / name)).json();
    json found = json::array();
    for (const char* key : {"vertices", "faces", "components", "genus", "boundary_loops"})
      found += info.at(key);
    found += json::object();
    for (const auto& [kind, defect] : info["defects"].items()) found.back()[kind] = defect["count"];
    EXPECT_EQ(found, facts) << name;
  }
}

TEST_F(Tool, ComparesAcrossFormatsAndRefusesOtherMeshes) {
  put_obj("in.obj", shuffled(bumpy_sphere(2), 1));
  put_obj("other.obj", icosphere(1));
  const json report = flo("flow in.obj out.stl --json").json();
  const json figures = flo("compare in.obj out.stl --json").json();
  EXPECT_EQ(figures.size(), 12U);
  EXPECT_NEAR(figures.at("distortion"), report.at("distortion"), 1e-4);
  EXPECT_EQ(flo("info out.stl --json").json()["stored_vertices"], 3 * 320);
  EXPECT_TRUE(has(flo("compare in.obj in.obj").out, "area_ratio                 1\n"));
  EXPECT_TRUE(fails(flo("compare in.obj other.obj"), 1, "162 and 42 vertices"));
}

TEST_F(Tool, ListsDevicesThatItThenAcceptsOrRefuses) {
  put_obj("in.obj", bumpy_sphere(1));
  const json devices = flo("devices --json").json().at("devices");
  ASSERT_GE(devices.size(), 2U);
  EXPECT_EQ(devices[0]["name"], "host");
  for (const json& device : devices) {
    const Ran ran = flo("flow in.obj out.obj --steps 1 --json --device " + device["name"].get<std::string>());
    if (device["usable"]) {
      EXPECT_EQ(ran.json()["device"], device["name"]);
    } else {
      EXPECT_TRUE(fails(ran, 4, device["reason"]));
    }
  }
}

TEST_F(Tool, NamesAnAddressSpaceLimitAsTheCauseOfAShortage) {
  put_obj("in.obj", bumpy_sphere(7));
  // The least limit under which it reads the file is too low for the job.
  const Ran ran = shell(
      "for kb in $(seq 40000 20000 900000); do (ulimit -v $kb; flo info in.obj --threads 1) >/dev/null 2>&1 "
      "&& break; done;"
      "ulimit -v $((kb + 10000)); flo flow in.obj out.obj --device host --threads 1");
  EXPECT_TRUE(fails(ran, 4, "in all (ulimit -v)"));
  EXPECT_FALSE(has(ran.err, "free"));
}

}  // namespace
}  // namespace flo::test
